//! The loop.

use skills_runtime::{Caller, Dispatcher, Outcome, Reply, Selector, ToolCall};

use crate::{Conversation, Error, Event, Model, Request, RunOptions};

const MAX_STEPS: usize = 5;
/// Reading on is no step, but it must end too.
const MAX_READS: usize = 40;
const MAX_SUBTASKS: usize = 12;
/// After these a shorter reply may do. Any other reason to stop, such as a filter, ends the turn.
const TOO_LONG: [&str; 4] = ["length", "max_tokens", "max_output_tokens", "MAX_TOKENS"];
const PLANNER: &str = "List each separate thing that the user's message asks for, one to a line, in the user's own \
    language and with the details that it gives. Do not answer the message, and write nothing else.";

/// A model with a dispatcher's skills. One agent serves any number of conversations at once.
#[derive(Debug)]
#[must_use]
pub struct Agent<M> {
    dispatcher: Dispatcher,
    model: M,
    system: Option<String>,
    max_steps: usize,
    top: usize,
    plans: bool,
}

/// What came of one message. The whole transcript is in the [`Conversation`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Turn {
    /// Why it ended.
    pub ending: Ending,
    /// What the model last said. It is an answer only after [`Ending::Answered`].
    pub text: String,
    /// Every call, in order.
    pub calls: Vec<(ToolCall, Outcome)>,
}

/// Why a [`Turn`] ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The model answered.
    Answered,
    /// It ended its reply with no words and no calls.
    Silent,
    /// It was still calling skills. The last calls have run, and it has not seen their results.
    StepLimit,
    /// The provider stopped it, for this reason. No call of that reply ran.
    CutOff(String),
    /// The host's signal was given.
    Cancelled,
}

impl<M: Model> Agent<M> {
    /// With no system prompt, and every default.
    pub fn new(dispatcher: Dispatcher, model: M) -> Self {
        Self { dispatcher, model, system: None, max_steps: MAX_STEPS, top: Selector::TOP, plans: false }
    }

    /// The system prompt.
    pub fn system(self, prompt: impl Into<String>) -> Self {
        Self { system: Some(prompt.into()), ..self }
    }

    /// How often the model is asked in one turn: 5 unless this is called. A reply that only reads on
    /// with `read_more` does not count.
    pub fn max_steps(self, max_steps: usize) -> Self {
        Self { max_steps, ..self }
    }

    /// How many skills are selected for a message: 8 unless this is called.
    pub fn top(self, top: usize) -> Self {
        Self { top, ..self }
    }

    /// Whether the model first lists a message's intents as subtasks, so that none is forgotten.
    /// That is one more request, and no step.
    pub fn plan(self, plans: bool) -> Self {
        Self { plans, ..self }
    }

    /// The model.
    pub fn model(&self) -> &M {
        &self.model
    }

    /// Takes one message from the user, and goes on until the model answers or cannot.
    pub async fn run(&self, conversation: &mut Conversation, message: &str) -> Result<Turn, Error> {
        self.run_with(conversation, message, &RunOptions::new()).await
    }

    /// [`Agent::run`] with events, cancellation or an approver.
    pub async fn run_with(
        &self,
        conversation: &mut Conversation,
        message: &str,
        options: &RunOptions,
    ) -> Result<Turn, Error> {
        let mut turn = Turn { ending: Ending::Cancelled, text: String::new(), calls: Vec::new() };
        let (caller, view) = (conversation.begin_turn(), conversation.offer.view(&self.dispatcher));
        let Some(message) =
            unless_cancelled(self.prepare(conversation, &view, &caller, message, options), options).await?
        else {
            return Ok(turn);
        };
        let before = conversation.messages.len();
        conversation.messages.push(Request::user_message(self.model.provider(), &message));
        let ending = self.steps(conversation, &view, &caller, &mut turn, options).await;
        // A message that got no reply at all can be sent again without being there twice.
        if conversation.messages.len() == before + 1 {
            conversation.messages.pop();
        }
        Ok(Turn { ending: ending?, ..turn })
    }

    /// Selects the skills, and gives the message as the model gets it.
    async fn prepare(
        &self,
        conversation: &mut Conversation,
        view: &Dispatcher,
        caller: &Caller,
        message: &str,
        options: &RunOptions,
    ) -> Result<String, Error> {
        let subtasks = if self.plans { self.subtasks(message, options).await? } else { Vec::new() };
        let list: String = subtasks.iter().flat_map(|subtask| ["\n- ", subtask]).collect();
        if !conversation.offer.is_fixed() {
            conversation.offer.select(&view.select(caller, &format!("{message}{list}"), self.top).await);
        }
        if self.model.binds_prefix() {
            conversation.offer.fix(view, caller)?;
        }
        Ok(if list.is_empty() {
            message.into()
        } else {
            format!("{message}\n\n(Deal with each of these:{list})")
        })
    }

    /// None, unless there are several.
    async fn subtasks(&self, message: &str, options: &RunOptions) -> Result<Vec<String>, Error> {
        let messages = [Request::user_message(self.model.provider(), message)];
        let reply = self
            .model
            .complete(Request {
                system: Some(PLANNER),
                messages: &messages,
                tools: None,
                options: Some(options),
            })
            .await?;
        let lines = reply.text().lines().map(without_marker).filter(|line| !line.is_empty());
        let subtasks: Vec<_> = lines.map(Into::into).collect();
        if reply.cut_off().is_some() || !(2..=MAX_SUBTASKS).contains(&subtasks.len()) {
            return Ok(Vec::new());
        }
        options.tell(Event::Planned(&subtasks));
        Ok(subtasks)
    }

    async fn steps(
        &self,
        conversation: &mut Conversation,
        view: &Dispatcher,
        caller: &Caller,
        turn: &mut Turn,
        options: &RunOptions,
    ) -> Result<Ending, Error> {
        let (mut steps, mut reads) = (0, 0);
        while steps < self.max_steps {
            let tools = conversation.offer.tools(view, caller, self.model.provider())?;
            options.tell(Event::Asking(&conversation.offer.names));
            let (system, messages) = (self.system.as_deref(), &conversation.messages);
            let request = Request { system, messages, tools: tools.as_deref(), options: Some(options) };
            let Some(reply) = unless_cancelled(self.model.complete(request), options).await? else {
                return Ok(Ending::Cancelled);
            };
            reply.text().clone_into(&mut turn.text);
            let outcomes = dispatch(view, caller, &reply, options).await;
            conversation.append(&reply, &outcomes);
            for outcome in &outcomes {
                conversation.offer.note(outcome);
            }
            let only_reads = outcomes.iter().all(|outcome| {
                outcome.skill() == Some(skills_runtime::BuiltIn::ReadMore.name()) && !outcome.is_error()
            });
            turn.calls.extend(reply.calls().iter().cloned().zip(outcomes));
            match (reply.cut_off(), reply.calls()) {
                (None, []) if reply.is_paused() => steps += 1,
                (None, []) if reply.text().trim().is_empty() => return Ok(Ending::Silent),
                (None, []) => return Ok(Ending::Answered),
                (Some(reason), calls) if calls.is_empty() || !TOO_LONG.contains(&reason) => {
                    return Ok(Ending::CutOff(reason.into()));
                }
                _ if options.cancellation.is_cancelled() => return Ok(Ending::Cancelled),
                _ if only_reads && reads < MAX_READS => reads += 1,
                _ => steps += 1,
            }
        }
        Ok(Ending::StepLimit)
    }
}

async fn dispatch(view: &Dispatcher, caller: &Caller, reply: &Reply, options: &RunOptions) -> Vec<Outcome> {
    if !reply.text().trim().is_empty() {
        options.tell(Event::Said(reply.text()));
    }
    reply.calls().iter().for_each(|call| options.tell(Event::Calling(call)));
    let outcomes = view.outcomes(caller, reply, |call| options.for_call(call)).await;
    reply
        .calls()
        .iter()
        .zip(&outcomes)
        .for_each(|(call, outcome)| options.tell(Event::Called(call, outcome)));
    outcomes
}

async fn unless_cancelled<T>(
    work: impl Future<Output = Result<T, Error>>,
    options: &RunOptions,
) -> Result<Option<T>, Error> {
    tokio::select! { biased; () = options.cancellation.cancelled() => Ok(None), done = work => done.map(Some) }
}

/// Without `-`, `*` or `1.` at its start.
fn without_marker(line: &str) -> &str {
    let line = line.trim();
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    [". ", ") ", "、", "- ", "* "].iter().find_map(|marker| rest.strip_prefix(marker)).unwrap_or(line).trim()
}
