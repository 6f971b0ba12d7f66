pub mod length;
pub mod volume;
