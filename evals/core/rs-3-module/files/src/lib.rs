pub mod length;
