use example::is_even;

#[test]
fn hidden() {
    assert_eq!([0, 1, 2, 7].map(is_even), [true, false, true, false]);
}
