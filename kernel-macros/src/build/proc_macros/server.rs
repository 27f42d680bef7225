//! One process of `rust-analyzer-proc-macro-srv`, which answers each request with one response.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;
use std::{env, thread};

use kernel_core::MacroEnvironment;

use super::postcard;
use crate::build::environment::{number, toolchain};
use crate::build::search::after_each;

const PROGRAM: &str = "rust-analyzer-proc-macro-srv";
/// The requests that start a connection, each with the only acceptable response. They select
/// rust-analyzer's own span mode, in which a macro can combine one token's position with another's
/// hygiene.
const HANDSHAKE: [(&[u8], &[u8]); 2] = [
    (br#"{"ApiVersionCheck":{}}"#, br#"{"ApiVersionCheck":6}"#),
    (SPAN_MODE, SPAN_MODE),
];
const SPAN_MODE: &[u8] = br#"{"SetConfig":{"span_mode":"RustAnalyzer"}}"#;
/// How each response starts. Whatever a macro prints to the same stream is skipped.
const RESPONSES: [&str; 4] = [
    r#"{"ExpandMacroExtended":"#,
    r#"{"ListMacros":"#,
    r#"{"ApiVersionCheck":"#,
    r#"{"SetConfig":"#,
];
const DEFAULT_SECONDS: u64 = 20;

pub const NOT_UNDERSTOOD: &str =
    "the toolchain's macro server gives an answer that is not understood";

/// What a server process is used for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    /// It produces the outputs.
    Main,
    /// It repeats each expansion for comparison. For a dependency, it sees only the variables of
    /// cargo and the toolchain.
    Replica,
    /// It detects whether a macro asks for source positions.
    Positions,
    /// It runs any extra expansion, so that the other servers see each invocation exactly once.
    Auxiliary,
}

impl Role {
    fn handshake(self) -> [(&'static [u8], &'static [u8]); 2] {
        match self {
            Role::Positions => postcard::HANDSHAKE,
            _ => HANDSHAKE,
        }
    }

    /// The byte that ends a message.
    fn terminator(self) -> u8 {
        match self {
            Role::Positions => 0,
            _ => b'\n',
        }
    }
}

/// A server process. It ends when this is dropped, or when this process exits and so closes its
/// input.
pub struct Server {
    role: Role,
    child: Child,
    input: ChildStdin,
    responses: Receiver<Vec<u8>>,
    /// Whether the responses to the handshake have been checked. That is put off so that servers
    /// start in parallel.
    is_handshake_checked: bool,
}

/// Whether cargo sets this variable anew for each crate.
fn is_per_crate(name: &str) -> bool {
    let prefixes = [
        "CARGO_PKG_",
        "CARGO_MANIFEST_",
        "CARGO_BIN_",
        "CARGO_CRATE_",
    ];
    prefixes.iter().any(|prefix| name.starts_with(prefix))
        || matches!(
            name,
            "OUT_DIR" | "CARGO_PRIMARY_PACKAGE" | "CARGO_TARGET_TMPDIR"
        )
}

/// Whether this variable is needed to find or run the toolchain.
fn is_for_tools(name: &str) -> bool {
    let prefixes = ["CARGO", "RUST", "LD_", "DYLD_"];
    prefixes.iter().any(|prefix| name.starts_with(prefix))
        || matches!(name, "HOME" | "PATH" | "TMPDIR")
}

impl Server {
    /// Starts a server in the environment of the dependency `caller`, or else in that of this
    /// process.
    pub fn start(role: Role, caller: Option<&MacroEnvironment>) -> Result<Server, String> {
        let rustc = toolchain().rustc;
        let sysroot = rustc.ancestors().nth(2);
        let places = ["libexec", "lib"].map(|folder| Some(sysroot?.join(folder).join(PROGRAM)));
        let program = places.into_iter().flatten().find(|path| path.is_file());
        let mut command =
            Command::new(program.ok_or(format!("this toolchain has no `{PROGRAM}`"))?);
        if let Some(caller) = caller {
            for (name, _) in env::vars_os() {
                let text = name.to_string_lossy();
                if is_per_crate(&text) || role == Role::Replica && !is_for_tools(&text) {
                    command.env_remove(name);
                }
            }
            command.envs(caller.variables.iter().cloned());
            command.current_dir(&caller.directory);
        }
        if role == Role::Positions {
            command.args(["--format", postcard::FORMAT]);
        }
        // The server starts only for a client that says it knows the interface to be unstable.
        command.env("RUST_ANALYZER_INTERNALS_DO_NOT_USE", "this is unstable");
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child =
            (command.spawn()).map_err(|why| format!("cannot run `{PROGRAM}`: {why}"))?;
        let (input, output) =
            (child.stdin.take().zip(child.stdout.take())).expect("both are piped");
        let (sender, responses) = channel();
        thread::spawn(move || {
            let messages = BufReader::new(output).split(role.terminator());
            for message in messages.map_while(Result::ok) {
                let find = |start: &&str| {
                    Some(after_each(&message, start.as_bytes()).next()? - start.len())
                };
                let start = match role {
                    Role::Positions => Some(0),
                    _ => RESPONSES.iter().find_map(find),
                };
                if let Some(start) = start {
                    _ = sender.send(message[start..].to_vec());
                }
            }
        });
        let mut server = Server {
            role,
            child,
            input,
            responses,
            is_handshake_checked: false,
        };
        for (request, _) in role.handshake() {
            server.send(request)?;
        }
        Ok(server)
    }

    pub fn send(&mut self, request: &[u8]) -> Result<(), String> {
        let mut message = match self.role {
            Role::Positions => postcard::frame(request),
            _ => request.to_vec(),
        };
        message.push(self.role.terminator());
        self.input.write_all(&message).map_err(|_| self.ended())
    }

    /// Waits for the response to the oldest unanswered request.
    pub fn receive(&mut self) -> Result<Vec<u8>, String> {
        if !std::mem::replace(&mut self.is_handshake_checked, true) {
            for (_, expected) in self.role.handshake() {
                let response = self.receive()?;
                if response != expected {
                    return Err(format!(
                        "the toolchain's macro server is of an unknown version: {}",
                        response.escape_ascii()
                    ));
                }
            }
        }
        let seconds = number("KERNEL_MACRO_SECONDS", "a whole number")?.unwrap_or(DEFAULT_SECONDS);
        match self.responses.recv_timeout(Duration::from_secs(seconds)) {
            Ok(response) => Ok(response),
            Err(RecvTimeoutError::Timeout) => Err(format!(
                "it runs for more than {seconds} s (KERNEL_MACRO_SECONDS sets this limit)"
            )),
            Err(RecvTimeoutError::Disconnected) => Err(self.ended()),
        }
    }

    fn ended(&mut self) -> String {
        let status = self.child.kill().and_then(|()| self.child.wait());
        let status = status.map_or_else(|why| why.to_string(), |status| status.to_string());
        format!("the process that runs it ends ({status})")
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
