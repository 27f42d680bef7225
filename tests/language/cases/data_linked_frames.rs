//! A list linked through the stack, and a tree in statics.

struct Link<'a> {
    value: u8,
    up: Option<&'a Link<'a>>,
}

enum Tree {
    Leaf(u64),
    Fork(&'static Tree, &'static Tree),
}

static LOW: Tree = Tree::Fork(&Tree::Leaf(3), &Tree::Leaf(5));
static TOP: Tree = Tree::Fork(&LOW, &Tree::Fork(&Tree::Leaf(11), &LOW));

pub fn case(x: u64) -> u64 {
    let a = Link {
        value: x as u8,
        up: None,
    };
    let b = Link {
        value: (x >> 8) as u8,
        up: Some(&a),
    };
    let c = Link {
        value: 7,
        up: Some(if x & 4 == 0 { &a } else { &b }),
    };
    let chain = core::iter::successors(Some(&c), |link| link.up)
        .fold(0, |h, link| h << 8 | link.value as u64);
    let (mut node, mut path) = (&TOP, x);
    loop {
        match *node {
            Tree::Leaf(n) => break chain << 8 | n,
            Tree::Fork(left, right) => node = if path & 1 == 0 { left } else { right },
        }
        path >>= 1;
    }
}
