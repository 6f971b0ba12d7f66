use example::parse_port;

#[test]
fn hidden() {
    assert_eq!([" 80 ", "http", "70000"].map(parse_port), [Some(80), None, None]);
}
