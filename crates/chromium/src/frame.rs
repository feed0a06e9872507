//! Our script in one frame, and the keys that lead to an element through its frames.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use quiethand_model::{ElementKey, Error, ErrorKind, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::link::broken;
use crate::session::{Command, Session, part};

const SCRIPT: &str = concat!(
    "function () { 'use strict'; if (globalThis[Symbol.for('quiethand')]) return;\n",
    include_str!("../script/dom.js"),
    include_str!("../script/boxes.js"),
    include_str!("../script/shadow.js"),
    include_str!("../script/roles.js"),
    include_str!("../script/names.js"),
    include_str!("../script/text.js"),
    include_str!("../script/files.js"),
    include_str!("../script/entry.js"),
    include_str!("../script/read.js"),
    include_str!("../script/aim.js"),
    include_str!("../script/act.js"),
    include_str!("../script/watch.js"),
    include_str!("../script/requests.js"),
    "}",
);
const ASK: &str = "(name, args) => globalThis[Symbol.for('quiethand')]?.answer(name, args)";
/// For what takes or gives a node itself, which no JSON can carry.
const HANDLE: &str = "(name, argument) => globalThis[Symbol.for('quiethand')][name](argument)";

/// A world outlasts our connection, which lets a key serve the next process. Another version gets another world.
static WORLD: LazyLock<String> = LazyLock::new(|| {
    let mut hasher = DefaultHasher::new();
    SCRIPT.hash(&mut hasher);
    format!("quiethand-{:x}", hasher.finish())
});

/// Every key of a page starts with this. The ids of the frames on the way follow, and then the element's.
pub const KEY_ROOT: &str = "page";

pub fn is_in_page(key: &ElementKey) -> bool {
    key.0.split('/').next() == Some(KEY_ROOT)
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Answer<T> {
    Done(T),
    Gone(String),
    Denied(String),
}

#[derive(Clone)]
pub struct Frame {
    pub session: Session,
    /// What the keys of its elements start with.
    pub key: String,
    id: String,
    context: u64,
}

/// An element or text in a frame.
#[derive(Clone)]
pub struct Node {
    pub frame: Frame,
    pub id: String,
}

/// A node, and the frame elements around it from the outermost.
pub struct Located {
    pub node: Node,
    pub frames: Vec<Node>,
}

impl Frame {
    pub fn top(page: &Session) -> Result<Self> {
        Self::enter(page.clone(), &page.target, KEY_ROOT.to_owned())
    }

    fn enter(session: Session, id: &str, key: String) -> Result<Self> {
        let world = session.call("Page.createIsolatedWorld", json!({ "frameId": id, "worldName": *WORLD }))?;
        Ok(Self { context: part(world, "/executionContextId")?, session, key, id: id.to_owned() })
    }

    pub fn node(&self, id: &str) -> Node {
        Node { frame: self.clone(), id: id.to_owned() }
    }

    /// Its `html` element.
    pub fn root(&self) -> Result<Node> {
        Ok(self.node(&self.ask::<String>("rootId", json!([]))?))
    }

    pub fn locate(self, key: &ElementKey) -> Result<Located> {
        let mut ids = key.0.split('/').skip(1);
        let (mut node, mut frames) = (self.node(ids.next().unwrap_or_default()), Vec::new());
        for id in ids {
            let inner = node.content()?.node(id);
            frames.push(std::mem::replace(&mut node, inner));
        }
        Ok(Located { node, frames })
    }

    /// Each argument is a `value` or an `objectId`.
    fn command(&self, function: &str, arguments: &[Value]) -> Command {
        let params = json!({
            "functionDeclaration": function,
            "arguments": arguments,
            "executionContextId": self.context,
            "awaitPromise": true,
        });
        ("Runtime.callFunctionOn", params)
    }

    fn request(&self, request: &str, arguments: &Value) -> Command {
        self.command(ASK, &[json!({ "value": request }), json!({ "value": arguments })])
    }

    fn handling(&self, function: &str, argument: Value) -> Command {
        self.command(HANDLE, &[json!({ "value": function }), argument])
    }

    fn run(&self, (method, params): Command) -> Result<Value> {
        let answer = self.session.call(method, params)?;
        match answer.pointer("/exceptionDetails/exception/description").and_then(Value::as_str) {
            Some(exception) => Err(broken(exception)),
            None => Ok(answer),
        }
    }

    /// Makes one of the requests in `script/requests.js`. `None` if the script is not in the frame.
    pub fn try_ask<T: DeserializeOwned>(&self, request: &str, arguments: &Value) -> Result<Option<T>> {
        let answer: Option<String> = part(self.run(self.request(request, arguments))?, "/result/value")?;
        match answer.map(|answer| serde_json::from_str(&answer)).transpose().map_err(broken)? {
            None => Ok(None),
            Some(Answer::Done(value)) => Ok(Some(value)),
            Some(Answer::Gone(why)) => Err(ErrorKind::Gone.because(why)),
            Some(Answer::Denied(why)) => Err(ErrorKind::Denied.because(why)),
        }
    }

    /// Puts the script in first, where it is missing.
    pub fn ask<T: DeserializeOwned>(&self, request: &str, arguments: Value) -> Result<T> {
        if let Some(answer) = self.try_ask(request, &arguments)? {
            return Ok(answer);
        }
        self.run(self.command(SCRIPT, &[]))?;
        self.try_ask(request, &arguments)?.ok_or_else(replaced)
    }

    /// Has the frame's next change wake the wait loop.
    pub fn watch(&self) -> Result<()> {
        if !self.session.link.is_watching(&self.id) {
            self.session.send(self.request("nextChange", &json!([])))?.watch_for(&self.id);
        }
        Ok(())
    }

    /// Gives one of the script's functions a node that only the protocol knows.
    pub fn hand_in(&self, function: &str, node: u64) -> Result<()> {
        let wanted = json!({ "backendNodeId": node, "executionContextId": self.context });
        let object: String = part(self.session.call("DOM.resolveNode", wanted)?, "/object/objectId")?;
        self.run(self.handling(function, json!({ "objectId": object })))?;
        self.session.send(("Runtime.releaseObject", json!({ "objectId": object }))).map(drop)
    }

    /// Hands in the closed shadow roots of the hosts that the script has noted. Gives whether there were any.
    pub fn open_closed_roots(&self) -> Result<bool> {
        let (method, mut params) = self.handling("takeLikelyHosts", json!({}));
        let nodes = json!({ "includeShadowTree": "all", "maxNodeDepth": 0 });
        params["serializationOptions"] = json!({ "serialization": "deep", "additionalParameters": nodes });
        let answer = self.run((method, params))?;
        self.session.send(("Runtime.releaseObject", json!({ "objectId": answer["result"]["objectId"] })))?;
        // Before version 117 there is no such answer, and closed roots stay closed.
        let hosts = part::<Option<Vec<Value>>>(answer, "/result/deepSerializedValue/value")?.unwrap_or_default();
        let root_of = |host: &Value| host.pointer("/value/shadowRoot/value/backendNodeId")?.as_u64();
        let roots: Vec<_> = hosts.iter().filter_map(root_of).collect();
        roots.iter().try_for_each(|root| self.hand_in("adoptRoot", *root))?;
        Ok(!roots.is_empty())
    }
}

fn replaced() -> Error {
    ErrorKind::Gone.because("another page has taken its page's place")
}

impl Node {
    /// A request whose first argument is this node.
    pub fn ask<T: DeserializeOwned>(&self, request: &str, more: &[Value]) -> Result<T> {
        let arguments = [self.id.as_str().into()].iter().chain(more).cloned().collect();
        self.frame.try_ask(request, &arguments)?.ok_or_else(replaced)
    }

    /// Calls a method of the protocol that takes the element as `objectId`.
    pub fn call(&self, method: &'static str, mut params: Value) -> Result<Value> {
        let session = &self.frame.session;
        let found = self.frame.run(self.frame.handling("elementOf", json!({ "value": self.id })));
        let unless_silent = |error: Error| if error.kind == ErrorKind::System { replaced() } else { error };
        let object: String = found.and_then(|found| part(found, "/result/objectId")).map_err(unless_silent)?;
        params["objectId"] = json!(object);
        let answer = session.call(method, params);
        session.send(("Runtime.releaseObject", json!({ "objectId": object })))?;
        answer
    }

    /// The frame that this element shows.
    pub fn content(&self) -> Result<Frame> {
        let gone = || ErrorKind::Gone.because("its frame is no longer in the page");
        let id =
            part::<Option<String>>(self.call("DOM.describeNode", json!({}))?, "/node/frameId")?.ok_or_else(gone)?;
        let (session, key) = (&self.frame.session, format!("{}/{}", self.frame.key, self.id));
        Frame::enter(session.clone(), &id, key.clone()).or_else(|_| Frame::enter(session.attach_frame(&id)?, &id, key))
    }
}
