//! The server processes that run the macros of one calling crate, in place of one run of rustc.
//!
//! We cannot see the output that rustc got. So an output is accepted only if the macro appears to
//! be a pure function of inputs that we know:
//!
//! - The main server and a replica both run it, and must agree. That detects a random seed.
//! - For a dependency, the replica lacks the user's variables and the files that have changed since
//!   the crate was compiled, because rustc may have seen different ones.
//! - At the macro's first use, an auxiliary server runs it twice, which detects a call counter. If
//!   the library can read the clock, those runs are a second apart, which detects a time stamp.
//! - The server has no source files. If the library can ask for a token's position, a fourth server
//!   detects whether it does.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use jzon::{JsonValue, array};
use kernel_core::MacroEnvironment;

use super::effects::Effects;
use super::postcard;
use super::server::{Role, Server};
use super::symlink_tree::{SymlinkTree, changed_files};

const IMPURE: &str = "its output differs from one run to the next";

#[derive(Default)]
pub struct ServerPool {
    caller: Option<MacroEnvironment>,
    /// The files of the caller's package that have changed since it was compiled.
    changed: Vec<PathBuf>,
    servers: HashMap<Role, Server>,
    /// The macros that have been used, by library and name.
    used: HashSet<String>,
    /// The macros that have given two different outputs for one input.
    impure: HashSet<String>,
    responses: HashMap<String, Result<String, String>>,
}

impl ServerPool {
    /// Makes the pool for a dependency or, with no `caller`, for the crate being built.
    pub fn new(caller: Option<&MacroEnvironment>) -> ServerPool {
        let package = caller.and_then(|caller| caller.package.as_ref());
        ServerPool {
            caller: caller.cloned(),
            changed: package.map_or(Vec::new(), |(folder, time)| changed_files(folder, *time)),
            ..ServerPool::default()
        }
    }

    /// Sends each request to the server with that role, so that they run in parallel, and collects
    /// the responses.
    fn ask_each(&mut self, requests: &[(Role, &[u8])]) -> Result<Vec<Vec<u8>>, String> {
        let mut ask = || {
            for &(role, request) in requests {
                let server = match self.servers.entry(role) {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => {
                        entry.insert(Server::start(role, self.caller.as_ref())?)
                    }
                };
                server.send(request)?;
            }
            let receive = |(role, _): &_| self.servers.get_mut(role).expect("it runs").receive();
            requests.iter().map(receive).collect()
        };
        let responses: Result<_, String> = ask();
        responses.inspect_err(|_| self.servers.clear())
    }

    pub fn ask(&mut self, role: Role, request: &str) -> Result<String, String> {
        let responses = self.ask_each(&[(role, request.as_bytes())])?;
        Ok(String::from_utf8_lossy(&responses[0]).into())
    }

    /// Expands a macro, and returns the response if it passes every check.
    pub fn expand(&mut self, request: &JsonValue, effects: &Effects) -> Result<String, String> {
        let text = request.dump();
        if effects.has_state || !self.responses.contains_key(&text) {
            let response = self.run(request, &text, effects);
            self.responses.insert(text.clone(), response);
        }
        self.responses[&text].clone()
    }

    fn run(
        &mut self,
        request: &JsonValue,
        text: &str,
        effects: &Effects,
    ) -> Result<String, String> {
        if effects.reads_positions {
            let frames = self.ask_each(&[(Role::Positions, &postcard::request(request))])?;
            if !postcard::is_response(&frames[0]) {
                self.servers.remove(&Role::Positions);
                return Err(
                    "it asks for the position or source text of a token, which only rustc has"
                        .into(),
                );
            }
        }
        let fields = &request["ExpandMacro"];
        let key = format!("{} {}", fields["lib"], fields["macro_name"]);
        let [response, replicated] = self.run_twice(request, text)?;
        let mut is_pure = response == replicated;
        if !is_pure && self.caller.is_some() && self.ask(Role::Auxiliary, text)? == response {
            return Err(match self.changed.first() {
                Some(file) => format!(
                    "it reads a variable, or a file such as {} that has changed since the crate that uses it was compiled",
                    file.display()
                ),
                None => {
                    "it reads a variable, and cargo does not record the value that rustc saw".into()
                }
            });
        }
        if self.used.insert(key.clone()) {
            let first = self.ask(Role::Auxiliary, text)?;
            if effects.reads_clock {
                thread::sleep(Duration::from_secs(1));
            }
            is_pure &= first == self.ask(Role::Auxiliary, text)?;
        }
        if !is_pure {
            self.impure.insert(key.clone());
        }
        match self.impure.contains(&key) {
            true => Err(IMPURE.to_owned()),
            false => Ok(response),
        }
    }

    /// The responses of the main server and of the replica.
    fn run_twice(&mut self, request: &JsonValue, text: &str) -> Result<[String; 2], String> {
        let ask = |this: &mut ServerPool, replicated: &str| {
            let requests = [
                (Role::Main, text.as_bytes()),
                (Role::Replica, replicated.as_bytes()),
            ];
            let responses = this.ask_each(&requests)?;
            Ok([0, 1].map(|at| String::from_utf8_lossy(&responses[at]).into_owned()))
        };
        let caller = self.caller.as_ref().filter(|_| !self.changed.is_empty());
        let Some(MacroEnvironment {
            package: Some((folder, _)),
            directory,
            ..
        }) = caller.cloned()
        else {
            return ask(self, text);
        };
        let tree = SymlinkTree::of(&folder, &self.changed)
            .map_err(|why| format!("cannot make a temporary folder: {why}"))?;
        let (path, mut request) = (&*tree.0.to_string_lossy(), request.clone());
        request["ExpandMacro"]["env"] = array![["CARGO_MANIFEST_DIR", path]];
        if directory == folder {
            request["ExpandMacro"]["current_dir"] = path.into();
        }
        let [response, replicated] = ask(self, &request.dump())?;
        Ok([
            response,
            replicated.replace(path, &folder.to_string_lossy()),
        ])
    }
}
