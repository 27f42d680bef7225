//! Kernels that call `heapless`.

fn map(x: u64) -> u64 {
    let mut counts = heapless::index_map::FnvIndexMap::<u8, u8, 8>::new();
    for byte in x.to_le_bytes() {
        let seen = counts.get(&(byte % 4)).copied().unwrap_or(0);
        counts.insert(byte % 4, seen + 1).unwrap();
    }
    counts.len() as u64 * 16 + counts.get(&1).copied().unwrap_or(0) as u64
}

fn text(x: u64) -> u64 {
    let mut text = heapless::String::<8>::new();
    text.push_str("ab").unwrap();
    text.push((b'a' + x as u8 % 26) as char).unwrap();
    text.bytes().map(u64::from).sum()
}

fn view(x: u64) -> u64 {
    fn total(bytes: &heapless::VecView<u8>) -> u64 {
        bytes.iter().map(|&byte| byte as u64).sum()
    }
    total(heapless::Vec::<u8, 8>::from_array(x.to_le_bytes()).as_view())
}

/// Its last field is an associated type, which a view makes unsized.
fn queue(x: u64) -> u64 {
    let mut queue = heapless::spsc::Queue::<u8, 6>::new();
    let (mut producer, mut consumer) = queue.split();
    let taken = x
        .to_le_bytes()
        .into_iter()
        .filter(|&byte| producer.enqueue(byte).is_ok());
    taken.count() as u64 + 8 * u64::from(consumer.dequeue().unwrap())
}

kernel_crates::agree!(map, text, view, queue);
