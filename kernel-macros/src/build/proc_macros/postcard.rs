//! The server's binary protocol, in which it asks its client for each source position that a macro
//! wants.
//!
//! With the JSON protocol the server makes those positions up. So this one is used to detect the
//! invocations that cannot be trusted. A message is in the postcard format, framed by consistent
//! overhead byte stuffing (COBS). Only the kind of a response is read.

use jzon::JsonValue;

pub const FORMAT: &str = "bidirectional-postcard-prototype";
/// The requests that check the version and choose the span mode, each with the frame of its
/// expected response.
pub const HANDSHAKE: [(&[u8], &[u8]); 2] = [
    (&[0, 2], &[4, RESPONSE, 2, 6]),
    (&[0, 3, 1], &[4, RESPONSE, 3, 1]),
];
const RESPONSE: u8 = 1;
const SUB_REQUEST: u8 = 2;

/// Encodes a request from [`super::flat::request`], whose fields are in the order that the server
/// declares them.
pub fn request(json: &JsonValue) -> Vec<u8> {
    let mut bytes = vec![0, 1];
    for (name, field) in json["ExpandMacro"].entries() {
        if matches!(name, "attributes" | "current_dir") {
            bytes.push((!field.is_null()).into());
        }
        write(field, &mut bytes);
    }
    bytes
}

fn write(value: &JsonValue, bytes: &mut Vec<u8>) {
    let text = value.as_str();
    let length = text.map(str::len).or(value.as_array().map(Vec::len));
    if let Some(mut number) = length.or(value.as_usize()) {
        while number >= 0x80 {
            bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        bytes.push(number as u8);
    }
    bytes.extend(text.unwrap_or_default().bytes());
    for part in (value.members()).chain(value.entries().map(|(_, field)| field)) {
        write(part, bytes);
    }
}

/// Removes the zeros from `message` by COBS: each run of up to 254 other bytes is preceded by its
/// length plus one.
pub fn frame(message: &[u8]) -> Vec<u8> {
    let mut frame = Vec::new();
    for run in message.split(|&byte| byte == 0) {
        let (full, rest) = run.as_chunks::<254>();
        for part in full.iter().map(|part| &part[..]).chain([rest]) {
            frame.push(part.len() as u8 + 1);
            frame.extend(part);
        }
    }
    frame
}

/// Whether a frame is a response, as opposed to a request from the server. Text that the macro
/// printed may come first.
pub fn is_response(frame: &[u8]) -> bool {
    let mut bytes = frame.iter().copied();
    bytes.find(|&byte| matches!(byte, RESPONSE | SUB_REQUEST)) == Some(RESPONSE)
}
