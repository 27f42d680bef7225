//! Kernels under a real rust-analyzer, which `.ci/rust-analyzer` installs.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::{env, fs};

use serde_json::{Value, json};

use crate::project::{DEPENDENCIES, Project};

const PROGRAM: &str = r#"use kernel_rt::prelude::*;

struct Body { mass: f32 }

#[kernel(always_inline)]
fn saxpy(a: f32, x: &[f32], y: &mut f32) {
    let body = Body { mass: a };
    let item = x[index()];
    *y += body.mass * item;
}

#[kernel(instances(<f32>, <u8>))]
fn fill<T: Copy>(value: T, out: &mut T) {
    // No device can run this, and only a build may say so.
    let _heap = vec![value];
    *out = value;
}

fn main() {
    let device = Device::open().unwrap();
    let x = device.upload(&[1.0f32]).unwrap();
    let mut y = device.zeros::<f32>(1).unwrap();
    let launched = saxpy::launch(&device, 1, 2.0, &x, &mut y);
    let filled = fill::launch::<f32>(&device, 1, 2.0, &mut y);
}
"#;

/// A client of the language server, with one file open.
struct Editor {
    server: Child,
    replies: BufReader<ChildStdout>,
    uri: String,
    text: String,
    /// Numbers both requests and versions of the text.
    count: u64,
}

impl Editor {
    fn open(mut server: Command, project: &Project) -> Editor {
        let uri =
            |path: &str| format!("file://{}/{path}", project.folder.display()).replace(' ', "%20");
        let mut server = server
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut editor = Editor {
            replies: BufReader::new(server.stdout.take().unwrap()),
            server,
            uri: uri("src/main.rs"),
            text: String::new(),
            count: 0,
        };
        let capabilities = json!({
            "experimental": { "serverStatusNotification": true },
            "textDocument": { "diagnostic": {} },
        });
        // Building the macro is all that cargo is asked for, as it is with the default command.
        let options = json!({ "checkOnSave": false, "cachePriming": { "enable": false } });
        editor.request(
            "initialize",
            json!({ "rootUri": uri(""), "capabilities": capabilities, "initializationOptions": options }),
        );
        editor.send(json!({ "method": "initialized", "params": {} }));
        let status = editor.wait_for(|message| message["params"]["quiescent"] == true);
        assert_eq!(status["params"]["health"], "ok", "{status}");
        let document = json!({ "uri": editor.uri, "languageId": "rust", "version": 0, "text": "" });
        editor.send(
            json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }),
        );
        editor
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let (text, input) = (message.to_string(), self.server.stdin.as_mut().unwrap());
        write!(input, "Content-Length: {}\r\n\r\n{text}", text.len()).unwrap();
    }

    fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let header: Vec<_> = ((&mut self.replies).lines().map(Result::unwrap))
                .take_while(|line| !line.is_empty())
                .collect();
            let length = header
                .iter()
                .find_map(|line| line.strip_prefix("Content-Length: "));
            let length = length.expect("the server is running").parse().unwrap();
            let message = serde_json::from_reader((&mut self.replies).take(length)).unwrap();
            if is_wanted(&message) {
                return message;
            }
        }
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        // The codes by which a server that is still loading asks for another try.
        const TRY_AGAIN: [i64; 2] = [-32801, -32802];
        loop {
            self.count += 1;
            let id = self.count;
            self.send(json!({ "id": id, "method": method, "params": params }));
            let mut reply =
                self.wait_for(|message| message["id"] == id && message["method"].is_null());
            match reply["error"]["code"].as_i64() {
                None => return reply["result"].take(),
                Some(code) => assert!(TRY_AGAIN.contains(&code), "{reply}"),
            }
        }
    }

    fn set_text(&mut self, text: String) {
        self.count += 1;
        let document = json!({ "uri": self.uri, "version": self.count });
        let params = json!({ "textDocument": document, "contentChanges": [{ "text": text }] });
        self.send(json!({ "method": "textDocument/didChange", "params": params }));
        self.text = text;
    }

    /// Asks about the place just after `before`, and gives the answer as text.
    fn ask(&mut self, method: &str, before: &str) -> String {
        let start = &self.text[..self.text.find(before).expect(before) + before.len()];
        let (line, character) = (
            start.matches('\n').count(),
            start.rsplit('\n').next().unwrap().len(),
        );
        let position = json!({ "line": line, "character": character });
        let params = json!({ "textDocument": { "uri": self.uri }, "position": position });
        self.request(&format!("textDocument/{method}"), params)
            .to_string()
    }

    #[track_caller]
    fn expect(&mut self, method: &str, before: &str, part: &str) {
        let answer = self.ask(method, before);
        assert!(
            answer.contains(part),
            "no `{part}` in the {method} after `{before}`: {answer:.2000}\n{}",
            self.text
        );
    }

    fn errors(&mut self) -> Vec<String> {
        let report = self.request(
            "textDocument/diagnostic",
            json!({ "textDocument": { "uri": self.uri } }),
        );
        let errors =
            (report["items"].as_array().unwrap().iter()).filter(|item| item["severity"] == 1);
        errors.map(|item| item["message"].to_string()).collect()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

#[test]
#[ignore = "needs rust-analyzer"]
fn bodies_and_launches_keep_their_types_while_they_are_typed() {
    let server = env::var_os("RUST_ANALYZER").expect("RUST_ANALYZER names the server");
    let project = Project::new("edited", DEPENDENCIES);
    project.write("src/main.rs", PROGRAM);
    let (mut server, dump) = (project.tool(server), project.folder.join("dump"));
    server.env("KERNEL_DUMP", &dump);
    let mut editor = Editor::open(server, &project);

    editor.set_text(PROGRAM.to_owned());
    editor.expect("hover", "let it", "let item: f32");
    editor.expect("hover", "let launch", "Result<(), Error>");
    editor.expect("hover", "let fill", "Result<(), Error>");
    editor.expect(
        "signatureHelp",
        "saxpy::launch(",
        "y: &mut DeviceSlice<f32>",
    );
    assert_eq!(editor.errors(), [""; 0]);

    for (whole, half, completion) in [
        ("body.mass * item;", "body.", "mass"),
        ("body.mass * item;", "item.sq", "sqrt"),
        ("*y += body.mass * item;", "if thread_i", "thread_idx"),
        ("*y += body.mass * item;", "let more = x.", "iter"),
        ("*y += body.mass * item;", "for i in 0..bo", "body"),
        (
            "fill::launch::<f32>(&device, 1, 2.0, &mut y);",
            "fill::",
            "launch",
        ),
    ] {
        editor.set_text(PROGRAM.replace(whole, half));
        editor.expect(
            "completion",
            half,
            &format!("\"filterText\":\"{completion}"),
        );
        editor.expect("hover", "let launch", "Result<(), Error>");
    }
    for (whole, half) in [
        ("(always_inline)", "(always_inline, block = )"),
        ("y: &mut f32)", "y: &mut f32, z)"),
        ("y: &mut f32)", "y: &mut f32, z: &)"),
    ] {
        editor.set_text(PROGRAM.replace(whole, half));
        editor.expect("hover", "let it", "let item: f32");
        editor.expect("hover", "let launch", "Result<(), Error>");
    }
    assert!(!fs::exists(dump).unwrap(), "a kernel was compiled");
}
