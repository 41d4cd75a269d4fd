//! `confirm` through elicitation: the client asks its user.
//!
//! An older client is asked while its call waits. From 2026-07-28 the call is answered with the
//! question, and comes again with the answer and the question's id. That is good for one
//! call, so a retry cannot repeat an effect.

use std::sync::Arc;
use std::time::Duration;

use rmcp::ErrorData;
use rmcp::model::{
    CallToolRequestParams, ClientResult, ElicitRequest, ElicitRequestParams, ElicitationAction,
    ElicitationSchema, InputRequest, InputRequiredResult, ServerRequest,
};
use serde_json::{Value, json};
use skills_runtime::__shared::random_id;
use skills_runtime::spec::SkillSpec;
use skills_runtime::{Approval, CallOptions, Caller};

use crate::handler::{Context, admitted, internal, is_stateless};
use crate::{Server, notes};

pub(crate) const QUESTION: &str = "approval";
const LIFETIME: Duration = Duration::from_secs(600);

pub(crate) struct Asking<'a> {
    server: &'a Server,
    wording: Wording,
    caller: &'a Caller,
    /// The skill, its version and the arguments.
    call: Value,
}

#[derive(Clone)]
struct Wording {
    summary: String,
    /// These come from the host's context, which is not the client's to see.
    injected: Vec<String>,
}

impl<'a> Asking<'a> {
    /// `None` unless the skill needs approval.
    pub fn new(server: &'a Server, caller: &'a Caller, name: &str, arguments: &Arc<str>) -> Option<Self> {
        let spec = server.dispatcher.spec(caller, name).filter(|spec| spec.access.confirm)?;
        // A client may write the same arguments differently the second time.
        let mut arguments: Value = serde_json::from_str(arguments).unwrap_or_else(|_| (**arguments).into());
        arguments.sort_all_objects();
        let call = json!([name, spec.version, arguments]);
        Some(Self { server, wording: Wording::of(&spec), caller, call })
    }

    /// A client that cannot ask adds no approver, so the call is refused unless the dispatcher has one.
    pub async fn options(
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
        let asked = notes::bounded(self.server.dispatcher.store().take_note(&self.key(state))).await;
        if asked.map_err(|cause| internal("the approval could not be checked", cause))?.is_none() {
            let why =
                "the approval was used already, has expired or was for another call; call again without it";
            return Err(ErrorData::invalid_params(why, None));
        }
        let is_accepted = answer["action"] == "accept";
        Ok(options.approver(move |_| async move { is_accepted }))
    }

    pub async fn input_required(&self, approval: &Approval) -> Result<InputRequiredResult, ErrorData> {
        let id = random_id::<16>();
        let saved =
            notes::bounded(self.server.dispatcher.store().save_note(&self.key(&id), "", LIFETIME)).await;
        saved.map_err(|cause| internal("the approval could not be asked for", cause))?;
        let question = InputRequest::Elicitation(self.wording.question(approval));
        Ok(InputRequiredResult::new(Some([(QUESTION.into(), question)].into()), Some(id)))
    }

    fn key(&self, question: &str) -> String {
        notes::key(self.caller, &json!([QUESTION, question, self.call]))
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
