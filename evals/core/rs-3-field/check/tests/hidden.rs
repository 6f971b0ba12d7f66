use example::{item::Item, order::total};

#[test]
fn hidden() {
    assert_eq!(total(&[Item::new(5), Item { price: 4, quantity: 3 }]), 17);
}
