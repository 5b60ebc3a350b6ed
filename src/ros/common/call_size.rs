//! The limit on one parameter call, so that those which wait take little memory and time.

use r2r::rcl_interfaces::msg::Parameter;

/// Several times as many as there are parameters.
const MOST_NAMES: usize = 1000;
const MOST_BYTES: usize = 1_000_000;

pub fn check_names(names: &[String]) -> Result<(), String> {
    check(names.iter().map(String::len))
}

pub fn check_parameters(parameters: &[Parameter]) -> Result<(), String> {
    check(parameters.iter().map(|Parameter { name, value }| {
        let texts = [name, &value.string_value].into_iter().chain(&value.string_array_value);
        texts.map(|text| size_of::<String>() + text.len()).sum::<usize>()
            + size_of_val(&*value.byte_array_value)
            + size_of_val(&*value.bool_array_value)
            + size_of_val(&*value.integer_array_value)
            + size_of_val(&*value.double_array_value)
    }))
}

fn check(sizes: impl ExactSizeIterator<Item = usize>) -> Result<(), String> {
    let fits = sizes.len() <= MOST_NAMES && sizes.sum::<usize>() <= MOST_BYTES;
    fits.then_some(())
        .ok_or_else(|| format!("a call takes up to {MOST_NAMES} parameters and {MOST_BYTES} bytes"))
}
