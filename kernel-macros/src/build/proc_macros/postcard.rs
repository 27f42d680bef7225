//! The server's binary protocol, in which it asks its client for each position that a macro wants.
//!
//! In JSON it makes those up, so this shows which uses of a macro cannot be trusted. A message is in the
//! postcard format, and is framed by COBS. Only the kind of a response is read.

use jzon::JsonValue;

pub const FORMAT: &str = "bidirectional-postcard-prototype";
/// The check of the version and the choice of spans, each with the frame of its response.
pub const GREETINGS: [(&[u8], &[u8]); 2] = [
    (&[0, 2], &[4, RESPONSE, 2, 6]),
    (&[0, 3, 1], &[4, RESPONSE, 3, 1]),
];
const RESPONSE: u8 = 1;
const QUESTION: u8 = 2;

/// A request from [`super::flat::request`], whose fields are in the order that the server declares.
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

/// `message` without zeros: each run of up to 254 other bytes follows its length plus one.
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

/// Whether a frame is an expansion, and not a question. Text that the macro printed may come first.
pub fn is_response(frame: &[u8]) -> bool {
    let mut bytes = frame.iter().copied();
    bytes.find(|&byte| matches!(byte, RESPONSE | QUESTION)) == Some(RESPONSE)
}
