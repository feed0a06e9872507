//! A yes-or-no question for the person, as an elicitation form.

use std::time::Duration;

use quiethand_table::Answer;
use rmcp::model::{
    CancelledNotificationParam, ClientResult, ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction,
    InputRequest, InputRequiredResult, InputResponses, ServerRequest,
};
use rmcp::service::{PeerRequestOptions, RequestContext};
use rmcp::{RoleServer, ServiceError};
use serde_json::json;

const REQUEST_KEY: &str = "question";
const FIELD: &str = "allow";

pub(crate) fn is_supported(context: &RequestContext<RoleServer>) -> bool {
    let capability = context.client_capabilities().and_then(|capabilities| capabilities.elicitation);
    // A capability that names no mode means forms.
    capability.is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
}

/// Before protocol 2026-07-28 the server sends the question as a request of its own.
pub(crate) async fn ask_directly(context: &RequestContext<RoleServer>, question: &str, timeout: Duration) -> Answer {
    let request = ServerRequest::ElicitRequest(form(question));
    let sent = context.peer.send_cancellable_request(request, PeerRequestOptions::with_timeout(timeout)).await;
    let Ok(sent) = sent else { return Answer::NoWayToAsk };
    let id = sent.id.clone();
    match context.ct.run_until_cancelled(sent.await_response()).await {
        Some(Ok(ClientResult::ElicitResult(result))) => answer(&result),
        Some(Err(ServiceError::Timeout { .. })) => Answer::TimedOut,
        Some(Err(ServiceError::McpError(_))) => Answer::NoWayToAsk,
        Some(_) => Answer::Dismissed,
        None => {
            // Takes the form off the person's screen, if the client is still there.
            let _ = context.peer.notify_cancelled(CancelledNotificationParam::new(Some(id), None)).await;
            Answer::Dismissed
        }
    }
}

/// From 2026-07-28 the question is a result, and the client repeats its call with the answer and `state`.
pub(crate) fn input_required(question: &str, state: String) -> InputRequiredResult {
    let requests = [(REQUEST_KEY.to_owned(), InputRequest::Elicitation(form(question)))];
    InputRequiredResult::new(Some(requests.into()), Some(state))
}

pub(crate) fn answer_among(responses: Option<InputResponses>) -> Answer {
    let response = responses.and_then(|mut responses| responses.remove(REQUEST_KEY));
    response.and_then(|response| serde_json::from_value(response).ok()).as_ref().map_or(Answer::Dismissed, answer)
}

/// The form has a field because a client may accept an empty one without showing it.
fn form(question: &str) -> ElicitRequest {
    let schema = json!({
        "type": "object",
        "properties": {FIELD: {"type": "boolean", "title": "Allow", "default": true}},
        "required": [FIELD],
    });
    let requested_schema = serde_json::from_value(schema).expect("the form is a valid elicitation schema");
    ElicitRequest::new(ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: question.to_owned(),
        requested_schema,
    })
}

fn answer(result: &ElicitResult) -> Answer {
    let allowed = result.content.as_ref().and_then(|content| content.get(FIELD)).is_some_and(|value| value == true);
    match result.action {
        ElicitationAction::Accept if allowed => Answer::Accepted,
        ElicitationAction::Accept | ElicitationAction::Decline => Answer::Declined,
        _ => Answer::Dismissed,
    }
}
