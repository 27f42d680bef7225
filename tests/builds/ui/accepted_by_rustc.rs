use std::net::ToSocketAddrs;

use kernel_rt::prelude::*;

// The compiler cannot tell this from a mistake, so it speaks only because rustc finds none.
#[kernel]
fn unseen_method(port: u16) {
    let _ = ("localhost", port).to_socket_addrs();
}

fn main() {}
