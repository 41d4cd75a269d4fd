//! JSON's numbers, with integers kept exact.

use skills_core::__private::tape::Number;

use super::{Result, Unreadable};

/// The number at the start of `text`, and its length.
#[inline(always)]
pub(crate) fn read_number(text: &str) -> Result<(Number, usize)> {
    let bytes = text.as_bytes();
    let is_negative = bytes.first() == Some(&b'-');
    let start = usize::from(is_negative);
    let (mut end, mut magnitude) = (start, 0_u64);
    while let Some(digit @ b'0'..=b'9') = bytes.get(end) {
        magnitude = magnitude.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
        end += 1;
    }
    if end == start {
        return Err(no_digit(text, end));
    }
    if bytes[start] == b'0' && end > start + 1 {
        return Err(Unreadable::Expected("a number without leading zeros", start).into());
    }
    // Nineteen digits cannot have wrapped.
    let magnitude = if end - start < 20 { Some(magnitude) } else { text[start..end].parse().ok() };
    let exact = match magnitude {
        _ if matches!(bytes.get(end), Some(b'.' | b'e' | b'E')) => None,
        Some(magnitude) if !is_negative => Some(Number::Unsigned(magnitude)),
        Some(magnitude @ 1..) => 0_i64.checked_sub_unsigned(magnitude).map(Number::Negative),
        _ => None,
    };
    exact.map_or_else(|| read_float(text, start, end), |number| Ok((number, end)))
}

#[cold]
fn no_digit(text: &str, at: usize) -> Box<Unreadable> {
    Box::new(if at == text.len() { Unreadable::CutOff } else { Unreadable::Expected("a digit", at) })
}

/// The digits before the point lie between `start` and `point`.
#[inline(never)]
fn read_float(text: &str, start: usize, point: usize) -> Result<(Number, usize)> {
    let bytes = text.as_bytes();
    let after_digits =
        |from: usize| match bytes[from..].iter().take_while(|byte| byte.is_ascii_digit()).count() {
            0 => Err(no_digit(text, from)),
            count => Ok(from + count),
        };
    let mantissa_end = if bytes.get(point) == Some(&b'.') { after_digits(point + 1)? } else { point };
    let mut end = mantissa_end;
    if let Some(b'e' | b'E') = bytes.get(end) {
        end = after_digits(end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-'))))?;
    }
    let value =
        text[..end].parse().ok().filter(|value: &f64| value.is_finite()).ok_or(Unreadable::NumberTooLarge)?;
    let number = match Number::float(value) {
        // The float is whole, but the digits of `1.00000000000000000001` are not.
        Number::Whole(_) => {
            let exponent = text.get(mantissa_end + 1..end).map_or(Some(0), |digits| digits.parse().ok());
            let integral_digits =
                exponent.map_or(0, |exponent| (point - start).saturating_add_signed(exponent));
            let mut fraction =
                bytes[start..mantissa_end].iter().filter(|byte| **byte != b'.').skip(integral_digits);
            if fraction.all(|digit| *digit == b'0') { Number::Whole(value) } else { Number::Float(value) }
        }
        other => other,
    };
    Ok((number, end))
}
