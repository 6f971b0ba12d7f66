use crate::item::Item;

pub fn total(items: &[Item]) -> u32 {
    items.iter().map(|item| item.price * item.quantity).sum()
}
