//! The server as a client sees it, line by line.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use quiethand_table::{Effect, Failure, Image, Reply, Status, Tool};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, duplex};

use crate::{Server, input_schema};

const LONG: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, PartialEq)]
enum Protocol {
    WithInitialize,
    Stateless,
}
const PROTOCOLS: [Protocol; 2] = [Protocol::WithInitialize, Protocol::Stateless];

struct Client {
    input: DuplexStream,
    output: BufReader<DuplexStream>,
    meta: Value,
    next_id: u32,
}

impl Client {
    fn connect(tools: Vec<Tool>) -> Self {
        let ((input, server_input), (server_output, output)) = (duplex(1 << 16), duplex(1 << 16));
        tokio::spawn(Server::new(tools, "Be careful.".into()).serve_streams(server_input, server_output));
        Self { input, output: BufReader::new(output), meta: json!({}), next_id: 100 }
    }

    async fn start(tools: Vec<Tool>, protocol: Protocol, capabilities: Value) -> Self {
        let mut client = Self::connect(tools);
        client.greet(protocol, capabilities).await;
        client
    }

    async fn greet(&mut self, protocol: Protocol, capabilities: Value) {
        let info = json!({"name": "tester", "version": "1"});
        let greeting = if protocol == Protocol::Stateless {
            self.meta = json!({
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientInfo": info,
                "io.modelcontextprotocol/clientCapabilities": capabilities,
            });
            self.request("server/discover", json!({})).await
        } else {
            let hello = json!({"protocolVersion": "2025-06-18", "capabilities": capabilities, "clientInfo": info});
            self.request("initialize", hello).await
        };
        assert_eq!(greeting["result"]["instructions"], "Be careful.", "{greeting}");
    }

    async fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.input.write_all(format!("{message}\n").as_bytes()).await.unwrap();
    }

    async fn send_request(&mut self, method: &str, mut params: Value) -> u32 {
        self.next_id += 1;
        params["_meta"] = self.meta.clone();
        self.send(json!({"id": self.next_id, "method": method, "params": params})).await;
        self.next_id
    }

    async fn receive(&mut self) -> Value {
        let mut line = String::new();
        tokio::time::timeout(LONG, self.output.read_line(&mut line)).await.unwrap().unwrap();
        serde_json::from_str(&line).unwrap()
    }

    async fn request(&mut self, method: &str, params: Value) -> Value {
        self.send_request(method, params).await;
        self.receive().await
    }

    async fn call(&mut self, name: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({"name": name, "arguments": arguments})).await
    }

    /// Answers the question in `asked`, and returns the server's next message.
    async fn answer(&mut self, asked: &Value, answer: Value) -> Value {
        if asked["method"] == "elicitation/create" {
            self.send(json!({"id": asked["id"], "result": answer})).await;
            return self.receive().await;
        }
        let state = &asked["result"]["requestState"];
        let again = json!({"name": "ask", "requestState": state, "inputResponses": {"question": answer}});
        self.request("tools/call", again).await
    }
}

fn text(response: &Value) -> &str {
    response["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("no text in {response}"))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Nothing {}

fn says(text: impl Into<String>) -> Result<Reply, Failure> {
    Ok(Reply::new(text.into(), json!({"said": true})))
}

fn hello() -> Tool {
    Tool::new("hello", "Greets.", Effect::ReadOnly, |_: Nothing, call| says(call.client().unwrap_or_default()))
}

fn asking(timeout: Duration, runs: Arc<AtomicUsize>) -> Tool {
    Tool::new("ask", "", Effect::Outward, move |_: Nothing, call| {
        runs.fetch_add(1, Ordering::SeqCst);
        says(format!("{:?}", call.ask("Pay?", timeout)))
    })
}

/// Blocks until it is cancelled, and then says so on the channel.
fn blocking() -> (Tool, tokio::sync::mpsc::UnboundedReceiver<()>) {
    let (ended, end) = tokio::sync::mpsc::unbounded_channel();
    let tool = Tool::new("block", "", Effect::ReadOnly, move |_: Nothing, call| {
        let (wake, woken) = mpsc::channel();
        call.cancel().on_cancel(move || wake.send(()).unwrap());
        call.ask("Go on?", LONG);
        woken.recv_timeout(LONG).unwrap();
        let _ = ended.send(());
        says("cancelled")
    });
    (tool, end)
}

#[tokio::test]
async fn lists_and_calls_tools_in_both_protocols() {
    for protocol in PROTOCOLS {
        let hidden = Tool::new("resume", "", Effect::Outward, |_: Nothing, _| says("")).command_line_only();
        let tools = vec![hello(), hidden, asking(LONG, Arc::default())];
        let mut client = Client::start(tools, protocol, json!({})).await;
        let listed = client.request("tools/list", json!({})).await["result"]["tools"].take();
        assert_eq!(
            [&listed[0]["name"], &listed[1]["name"], &listed[2]],
            [&json!("hello"), &json!("ask"), &json!(null)]
        );
        assert_eq!(listed[0]["annotations"]["readOnlyHint"], true);
        assert_eq!(listed[1]["annotations"]["destructiveHint"], true);
        assert_eq!(text(&client.call("hello", json!({})).await), "tester");
        assert_eq!(client.call("resume", json!({})).await["error"]["code"], -32602);

        let mistyped = client.call("hello", json!({"loud": true})).await;
        assert!(mistyped["result"]["isError"] == true && text(&mistyped).contains("loud"), "{mistyped}");
        assert_eq!(text(&client.call("ask", json!({})).await), "NoWayToAsk");
    }
}

#[tokio::test]
async fn results_follow_status_schema_and_images() {
    let ending = |name, status, images: usize| {
        Tool::new(name, "", Effect::Additive, move |_: Nothing, _| {
            let images = vec![Image { media_type: "image/webp", bytes: b"abc".to_vec() }; images];
            Ok(Reply { status, images, ..says("text")? })
        })
    };
    let tools = vec![
        ending("unknown", Status::Unknown, 0),
        ending("refused", Status::Refused, 0),
        ending("structured", Status::Done, 0).output::<Nothing>(),
        ending("pictured", Status::Done, 1).output::<Nothing>(),
        Tool::new("crash", "", Effect::Outward, |_: Nothing, _| panic!("on purpose")),
    ];
    let mut client = Client::start(tools, Protocol::WithInitialize, json!({})).await;
    assert!(text(&client.call("crash", json!({})).await).contains("may have had an effect"));
    let mut result = async |name| client.call(name, json!({})).await["result"].take();
    assert_eq!(result("unknown").await, json!({"content": [{"type": "text", "text": "text"}], "isError": false}));
    assert_eq!(result("refused").await["isError"], true);
    assert_eq!(result("structured").await["structuredContent"], json!({"said": true}));
    let pictured = result("pictured").await;
    assert_eq!(pictured["content"][1], json!({"type": "image", "data": "YWJj", "mimeType": "image/webp"}));
    assert_eq!(pictured.get("structuredContent"), None);
}

#[tokio::test]
async fn no_line_ends_the_server() {
    let huge = vec![b'x'; 17 << 20];
    let deep = vec![b'['; 100_000];
    let stray = br#"{"jsonrpc":"2.0","id":7,"result":{}}"#;
    let lines: [&[u8]; 6] = [b"{\"jsonrpc\":", b"\xff\xfe\x00", b"\r", &huge, &deep, stray];
    let mut client = Client::connect(vec![hello()]);
    client.input.write_all(&[lines.join(&b'\n'), vec![b'\n']].concat()).await.unwrap();
    client.greet(Protocol::WithInitialize, json!({})).await;
    client.input.write_all(b"\xc3\x28\n[1]\n").await.unwrap();
    assert_eq!(client.receive().await["error"]["code"], -32600);
    assert_eq!(text(&client.call("hello", json!({})).await), "tester");
}

#[tokio::test]
async fn a_request_that_cannot_be_read_is_told_why() {
    let (deep, many) = ("[".repeat(200) + &"]".repeat(200), format!("[{}0]", "0,".repeat(100_000)));
    let faults: [(&[u8], &str); 5] = [
        (br#""half an emoji \ud83d""#, "surrogate"),
        (br#""\ude00""#, "surrogate"),
        (b"\"caf\xe9\"", "unicode"),
        (deep.as_bytes(), "recursion limit"),
        (many.as_bytes(), "100000 values"),
    ];
    let mut client = Client::start(vec![hello()], Protocol::WithInitialize, json!({})).await;
    for (value, cause) in faults {
        let start = br#"{"method":"tools/call","params":{"name":"hello","arguments":{"text":"#;
        client.input.write_all(&[start, value, b"}},\"jsonrpc\":\"2.0\",\"id\":7}\n"].concat()).await.unwrap();
        let answer = client.receive().await;
        assert!(answer["id"] == 7 && answer["error"]["message"].as_str().unwrap().contains(cause), "{answer}");
    }
    assert_eq!(text(&client.call("hello", json!({})).await), "tester");
}

#[tokio::test]
async fn a_blocked_call_holds_up_no_other_and_can_be_cancelled() {
    for protocol in PROTOCOLS {
        let (block, mut ended) = blocking();
        let mut client = Client::start(vec![block, hello()], protocol, json!({})).await;
        let id = client.send_request("tools/call", json!({"name": "block"})).await;
        assert_eq!(text(&client.call("hello", json!({})).await), "tester");
        assert!(ended.is_empty());
        client.send(json!({"method": "notifications/cancelled", "params": {"requestId": id}})).await;
        assert_eq!(tokio::time::timeout(LONG, ended.recv()).await, Ok(Some(())));
    }
}

#[tokio::test]
async fn a_client_that_goes_away_cancels_its_calls_even_in_mid_question() {
    for (protocol, capabilities) in
        PROTOCOLS.into_iter().flat_map(|p| [(p, json!({})), (p, json!({"elicitation": {}}))])
    {
        let (block, mut ended) = blocking();
        let mut client = Client::start(vec![block, hello()], protocol, capabilities).await;
        client.send_request("tools/call", json!({"name": "block"})).await;
        client.call("hello", json!({})).await;
        drop(client);
        // Sooner than the library would give up on the call by itself.
        assert_eq!(tokio::time::timeout(Duration::from_secs(4), ended.recv()).await, Ok(Some(())));
    }
}

#[tokio::test]
async fn calls_past_the_limit_are_refused() {
    let mut client = Client::start(vec![blocking().0, hello()], Protocol::WithInitialize, json!({})).await;
    for _ in 0..64 {
        client.send_request("tools/call", json!({"name": "block"})).await;
    }
    assert!(text(&client.call("hello", json!({})).await).contains("already running"));
}

#[tokio::test]
async fn progress_and_meta_pass_between_tool_and_client() {
    for protocol in PROTOCOLS {
        let tool = Tool::new("work", "", Effect::ReadOnly, |_: Nothing, call| {
            call.progress("halfway");
            says(call.meta("threadId").unwrap().to_string())
        });
        let mut client = Client::start(vec![tool], protocol, json!({})).await;
        client.meta["progressToken"] = "p".into();
        client.meta["threadId"] = 5.into();
        assert_eq!(client.call("work", json!({})).await["params"]["message"], "halfway");
        assert_eq!(text(&client.receive().await), "5");
    }
}

#[tokio::test]
async fn the_person_is_asked_and_the_tool_runs_once() {
    let answers = [
        (json!({"action": "accept", "content": {"allow": true}}), "Accepted"),
        (json!({"action": "accept", "content": {"allow": false}}), "Declined"),
        (json!({"action": "accept", "content": {}}), "Declined"),
        (json!({"action": "accept"}), "Declined"),
        (json!({"action": "decline"}), "Declined"),
        (json!({"action": "cancel"}), "Dismissed"),
        (json!({}), "Dismissed"),
    ];
    for (protocol, (answer, expected)) in PROTOCOLS.into_iter().flat_map(|p| answers.clone().map(|a| (p, a))) {
        let runs = Arc::new(AtomicUsize::new(0));
        let mut client = Client::start(vec![asking(LONG, runs.clone())], protocol, json!({"elicitation": {}})).await;
        let asked = client.call("ask", json!({})).await;
        assert!(asked.to_string().contains(r#""message":"Pay?""#), "{asked}");
        assert_eq!(text(&client.answer(&asked, answer.clone()).await), expected);
        if protocol == Protocol::Stateless {
            assert_eq!(client.answer(&asked, answer).await["error"]["code"], -32602);
        }
        assert_eq!(runs.load(Ordering::SeqCst), 1);
    }
}

#[tokio::test]
async fn an_unanswered_question_times_out() {
    let tools = vec![asking(Duration::from_millis(20), Arc::default())];
    let mut client = Client::start(tools, Protocol::WithInitialize, json!({"elicitation": {}})).await;
    let mut message = client.call("ask", json!({})).await;
    while message.get("method").is_some() {
        message = client.receive().await;
    }
    assert_eq!(text(&message), "TimedOut");
}

#[test]
#[expect(dead_code, reason = "only the schemas are used")]
fn input_schemas_carry_no_waste() {
    #[derive(Deserialize, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    enum Mode {
        Plain,
        /// Documented.
        Fancy,
    }
    #[derive(Deserialize, JsonSchema)]
    struct Step {
        mode: Option<Mode>,
    }
    /// For readers of the code.
    #[derive(Deserialize, JsonSchema)]
    struct Arguments {
        /// Two
        /// lines.
        title: Option<String>,
        #[serde(default)]
        default: u8,
        steps: Vec<Step>,
    }
    let schema = input_schema(&Tool::new("tool", "", Effect::ReadOnly, |_: Arguments, _| says("")));
    let step = json!({"type": "object", "properties": {"mode": {"type": "string", "enum": ["plain", "fancy"]}}});
    let properties = json!({
        "title": {"type": "string", "description": "Two lines."},
        "default": {"type": "integer"},
        "steps": {"type": "array", "items": step},
    });
    assert_eq!(Value::from(schema), json!({"type": "object", "properties": properties, "required": ["steps"]}));
}
