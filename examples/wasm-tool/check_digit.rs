//! A WebAssembly tool that checks the last digit of an ISBN-13. It needs no crates:
//!
//!     rustup target add wasm32-unknown-unknown
//!     rustc -O --edition 2021 --target wasm32-unknown-unknown --crate-type cdylib check_digit.rs

use std::ffi::{c_char, CString};

/// Room for the arguments. Nothing is ever freed, because each call gets a fresh instance.
#[no_mangle]
pub extern "C" fn alloc(size: usize) -> *mut u8 {
    vec![0; size].leak().as_mut_ptr()
}

/// Takes the arguments as JSON, and returns NUL-terminated JSON.
///
/// # Safety
/// `pointer` and `length` must describe memory that `alloc` returned.
#[no_mangle]
pub unsafe extern "C" fn tool_call(pointer: *const u8, length: usize) -> *const c_char {
    let arguments = std::slice::from_raw_parts(pointer, length);
    CString::new(answer(arguments)).unwrap().into_raw()
}

/// The schema allows only `{"isbn": "…"}`, so every digit is the ISBN's. With more arguments, use serde_json.
fn answer(arguments: &[u8]) -> String {
    let digits: Vec<u32> = arguments.iter().filter_map(|&byte| char::from(byte).to_digit(10)).collect();
    if digits.len() != 13 {
        return format!(r#"{{"error":"An ISBN-13 has 13 digits, not {}."}}"#, digits.len());
    }
    let sum: u32 = digits[..12].iter().zip([1, 3].iter().cycle()).map(|(digit, weight)| digit * weight).sum();
    let check_digit = (10 - sum % 10) % 10;
    format!(r#"{{"valid":{},"check_digit":{check_digit}}}"#, check_digit == digits[12])
}
