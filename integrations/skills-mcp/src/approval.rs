//! `confirm` through elicitation: the client asks its user.
//!
//! An older client is asked while its call waits. From 2026-07-28 the call is answered with the
//! question, and comes again with the answer and a sealed note of what was asked.

use std::collections::{HashSet, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rmcp::ErrorData;
use rmcp::model::{
    CallToolRequestParams, ClientResult, ElicitRequest, ElicitRequestParams, ElicitationAction,
    ElicitationSchema, InputRequest, InputRequiredResult, SealOptions, ServerRequest,
};
use serde_json::{Value, json};
use skills_runtime::spec::SkillSpec;
use skills_runtime::{Approval, CallOptions, Caller};

use crate::Server;
use crate::handler::{Context, admitted, is_stateless};

const QUESTION: &str = "approval";
const LIFETIME: Duration = Duration::from_secs(600);

/// Numbers the questions, so that an answer serves one call and a retry cannot repeat an effect.
#[derive(Default)]
pub(crate) struct Questions {
    asked: AtomicU64,
    /// Makes the numbers differ between processes.
    keys: RandomState,
    answered: Mutex<Answered>,
}

#[derive(Default)]
struct Answered {
    all: HashSet<Vec<u8>>,
    by_age: VecDeque<(Instant, Vec<u8>)>,
}

impl Questions {
    fn next(&self) -> [u8; 8] {
        self.keys.hash_one(self.asked.fetch_add(1, Ordering::Relaxed)).to_le_bytes()
    }

    /// Says whether this is its first answer.
    fn answer(&self, question: Vec<u8>) -> bool {
        let Answered { all, by_age } = &mut *self.answered.lock();
        let expired = by_age.partition_point(|(since, _)| since.elapsed() > LIFETIME);
        by_age.drain(..expired).for_each(|(_, old)| _ = all.remove(&old));
        let is_first = all.insert(question.clone());
        by_age.extend(is_first.then(|| (Instant::now(), question)));
        is_first
    }
}

pub(crate) struct Asking<'a> {
    server: &'a Server,
    wording: Wording,
    /// Who calls what, with which arguments.
    call: String,
}

#[derive(Clone)]
struct Wording {
    summary: String,
    /// These come from the host's context, which is not the client's to see.
    injected: Vec<String>,
}

impl<'a> Asking<'a> {
    /// `None` unless the skill needs approval.
    pub fn new(server: &'a Server, caller: &Caller, name: &str, arguments: &Arc<str>) -> Option<Self> {
        let spec = server.dispatcher.spec(caller, name).filter(|spec| spec.access.confirm)?;
        // A client may write the same arguments differently the second time.
        let mut arguments: Value = serde_json::from_str(arguments).unwrap_or_else(|_| (**arguments).into());
        arguments.sort_all_objects();
        let call = json!([caller.agent(), caller.user_id(), name, spec.version, arguments]).to_string();
        Some(Self { server, wording: Wording::of(&spec), call })
    }

    /// A client that cannot ask adds no approver, so the call is refused unless the dispatcher has one.
    pub fn options(
        &self,
        options: CallOptions,
        request: &CallToolRequestParams,
        context: &Context,
    ) -> Result<CallOptions, ErrorData> {
        let elicitation = context.client_capabilities().and_then(|client| client.elicitation);
        if !elicitation.is_some_and(|elicitation| elicitation.supports_form()) {
            return Ok(options);
        }
        if !is_stateless(context) {
            let (peer, wording) = (context.peer.clone(), self.wording.clone());
            let permit = admitted(&context.extensions).and_then(|admitted| admitted.permit.clone());
            return Ok(options.approver(move |approval| {
                // A user may take minutes or be gone, and must not keep others' calls out meanwhile.
                drop(permit.as_ref().and_then(|permit| permit.lock().take()));
                let (peer, question) = (peer.clone(), ServerRequest::ElicitRequest(wording.question(&approval)));
                async move {
                    let answer = peer.send_request(question).await;
                    matches!(answer, Ok(ClientResult::ElicitResult(answer)) if answer.action == ElicitationAction::Accept)
                }
            }));
        }
        let answer = request.input_responses.as_ref().and_then(|answers| answers.get(QUESTION));
        let (Some(state), Some(answer)) = (&request.request_state, answer) else {
            return Ok(options.defer_approval());
        };
        let question = self.server.seal.open_with(state, self.call.as_bytes());
        if !question.is_ok_and(|question| self.server.questions.answer(question)) {
            let why =
                "the approval was used already, has expired or was for another call; call again without it";
            return Err(ErrorData::invalid_params(why, None));
        }
        let is_accepted = answer["action"] == "accept";
        Ok(options.approver(move |_| async move { is_accepted }))
    }

    pub fn input_required(&self, approval: &Approval) -> InputRequiredResult {
        let sealing = SealOptions::new().associated_data(self.call.as_bytes()).ttl(LIFETIME);
        let question = InputRequest::Elicitation(self.wording.question(approval));
        InputRequiredResult::new(
            Some([(QUESTION.into(), question)].into()),
            Some(self.server.seal.seal_with(&self.server.questions.next(), &sealing)),
        )
    }
}

impl Wording {
    fn of(spec: &SkillSpec) -> Self {
        let injected = spec.parameter_rules.iter().filter(|(_, rules)| rules.inject.is_some());
        Self { summary: spec.summary().into(), injected: injected.map(|(name, _)| name.clone()).collect() }
    }

    /// The arguments are JSON, so the model's text cannot pass for part of the question.
    fn question(&self, approval: &Approval) -> ElicitRequest {
        let mut arguments = approval.arguments.clone();
        if let Some(arguments) = arguments.as_object_mut() {
            arguments.retain(|name, _| !self.injected.contains(name));
        }
        ElicitRequest::new(ElicitRequestParams::FormElicitationParams {
            meta: None,
            message: format!("Allow `{}`? {}\n{arguments:#}", approval.skill, self.summary),
            requested_schema: ElicitationSchema::new(std::collections::BTreeMap::new()),
        })
    }
}
