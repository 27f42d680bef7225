//! `column!` counts characters, and in a macro both it and `line!` give the outermost call's place.

macro_rules! call {
    ($name:ident) => {
        $name!()
    };
}

#[rustfmt::skip]
pub fn case(x: u64) -> u64 {
	let after_tab = column!();
    let (_, after_wide) = ("広い e\u{301} é", std::column!());
    let text = concat!(line!(), ::std::column!()).as_bytes();
    let places = [after_tab, after_wide, call!(column), call!(
        line
    ), text[2].into(), text[3].into()];
    places.iter().fold(x, |h, &place| h.rotate_left(8) ^ u64::from(place))
}
