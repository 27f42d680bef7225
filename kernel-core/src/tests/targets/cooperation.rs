//! Shared memory, barriers and warps.

use crate::eval::Argument::Scalar;

use crate::tests::targets::harness::{Case, Shape, buffer, words, zeros};

const TREE_SUM: &str = r#"
    global @partial = shared 1024
    global @copy = dynamic_shared
    message !stop = "stop"
    fn @main(%victim: i64, %in: ptr, %out: ptr) {
      %i = index
      %x = thread_idx.x
      %y = thread_idx.y
      %width = block_dim.x
      %height = block_dim.y
      %threads = mul %width, %height
      %row = mul %y, %width
      %t = add %row, %x
      %from = offset %in, %i, 4
      %value: i32 = load %from
      %mine = offset @partial, %t, 4
      %spare = offset @copy, %t, 4
      store %mine, %value racy
      store %spare, %value racy
      %half = shr.u %threads, 1
      block 'done { loop 'level(%step = %half) {
        barrier.block
        %finished = eq %step, 0
        if %finished { break 'done }
        %hit = eq %i, %victim
        if %hit { panic !stop() }
        %works = lt.u %t, %step
        if %works {
          %partner = offset %mine, %step, 4
          %a: i32 = load %mine racy
          %b: i32 = load %partner racy
          %sum = add %a, %b
          store %mine, %sum racy
        }
        %next = shr.u %step, 1
        continue 'level(%next)
      } }
      %total: i32 = load @partial racy
      %first: i32 = load @copy racy
      %result = sub %total, %first
      %to = offset %out, %i, 4
      store %to, %result
      return
    }"#;

#[test]
fn barriers_in_a_loop_order_shared_memory() {
    let unfixed = Case::new(TREE_SUM);
    assert!(unfixed.ptx().text.contains("barrier.sync"));
    let unfixed = unfixed.load();
    for [x, y] in [[256, 1], [16, 4], [8, 8], [4, 8], [1, 2]] {
        let fixed = Case::new(TREE_SUM)
            .with_block([x as u32, y as u32, 1])
            .load();
        let shape = Shape {
            dynamic_shared_bytes: 4 * x * y,
            ..Shape::new([x, 5 * y, 1], [x, y, 1])
        };
        let input = Vec::from_iter((0..shape.count()).map(|i| i * i % 1009));
        let blocks = input.chunks((x * y) as usize);
        let expected = blocks.flat_map(|block| vec![block[1..].iter().sum::<u64>(); block.len()]);
        let expected: Vec<_> = expected.collect();
        let args = |victim| {
            [
                Scalar(victim),
                buffer::<4>(input.clone()),
                zeros(4 * shape.count()),
            ]
        };
        for loaded in [&unfixed, &fixed] {
            assert_eq!(
                words::<4>(&loaded.results(shape, &args(1 << 40))[1]),
                expected
            );
            for outcome in loaded.run(shape, &args(7)) {
                assert_eq!(outcome.panic.unwrap()[2..5], shape.global_idx(7));
            }
        }
    }
}

#[test]
fn shuffles_keep_to_the_warp() {
    let case = Case::new(
        "fn @main(%by: i32, %out: ptr) {
           %i = index
           %v: i32 = truncate %i
           %spread = rem.u %v, 33
           %a = shuffle.index %v, %by
           %b = shuffle.up %v, %by
           %c = shuffle.down %v, %by
           %d = shuffle.xor %v, %by
           %e = shuffle.index %v, %spread
           %f = shuffle.down %v, 3
           %pa = offset %out, %i, 24
           %pb = offset %pa, 4
           %pc = offset %pa, 8
           %pd = offset %pa, 12
           %pe = offset %pa, 16
           %pf = offset %pa, 20
           store %pa, %a
           store %pb, %b
           store %pc, %c
           store %pd, %d
           store %pe, %e
           store %pf, %f
           return
         }",
    );
    let loaded = case.load();
    for shape in [Shape::line(192), Shape::new([16, 12, 1], [16, 4, 1])] {
        for by in [0, 1, 5, 31, 32] {
            let expected = (0..192u64).flat_map(|i| {
                let lane = i % 32;
                let sources = [
                    by,
                    lane.wrapping_sub(by),
                    lane + by,
                    lane ^ by,
                    i % 33,
                    lane + 3,
                ];
                sources.map(|source| if source < 32 { i - lane + source } else { i })
            });
            let results = loaded.results(shape, &[Scalar(by.into()), zeros(24 * 192)]);
            assert_eq!(words::<4>(&results[0]), Vec::from_iter(expected), "by {by}");
        }
    }
}

#[test]
fn a_thread_that_has_ended_counts_as_arrived_and_does_not_vote() {
    let case = Case::new(
        "fn @main(%out: ptr) {
           %i = index
           %all = ballot true
           %leaves = le.u 41, %i
           if %leaves { return }
           barrier.block
           barrier.warp
           %is_odd: bool = truncate %i
           %odd = ballot %is_odd
           %votes = and %odd, %all
           %mine = offset %out, %i, 4
           store %mine, %votes
           return
         }",
    );
    let results = case.load().results(Shape::line(128), &[zeros(4 * 128)]);
    let expected = [vec![0xaaaa_aaaa; 32], vec![0xaa; 9], vec![0; 87]];
    assert_eq!(words::<4>(&results[0]), expected.concat());
}

#[test]
fn a_spin_lock_lets_every_thread_through() {
    let case = Case::new(
        "fn @main(%lock: ptr, %count: ptr) {
           block 'held { loop 'spin {
             %was = atomic.swap %lock, 1i32
             %free = eq %was, 0
             if %free { break 'held }
             continue 'spin
           } }
           fence
           %old: i32 = load %count racy
           %new = add %old, 1
           store %count, %new racy
           fence
           store %lock, 0i32 atomic
           return
         }",
    );
    let results = case.load().results(Shape::line(100), &[zeros(4), zeros(4)]);
    assert_eq!(words::<4>(&results[1]), [100]);
}
