use example::factorial;

#[test]
fn hidden() {
    assert_eq!([0, 1, 5].map(factorial), [1, 1, 120]);
}
