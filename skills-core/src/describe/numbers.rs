//! schemars marks Rust's number types with formats that no provider knows. Bounds say the same.

use serde_json::{Number, Value};

use crate::keywords::{each_child_mut, list, types};

fn range(format: &str) -> Option<(Value, Value)> {
    macro_rules! of {
        ($ty:ty) => {
            (<$ty>::MIN.into(), <$ty>::MAX.into())
        };
    }
    Some(match format {
        "int8" => of!(i8),
        "int16" => of!(i16),
        "int32" => of!(i32),
        "int64" => of!(i64),
        "int" => of!(isize),
        "uint8" => of!(u8),
        "uint16" => of!(u16),
        "uint32" => of!(u32),
        // Integers travel as 64 bits.
        "uint64" | "uint128" => of!(u64),
        "int128" => (i64::MIN.into(), u64::MAX.into()),
        "uint" => of!(usize),
        // Past these, a cast to `f32` gives infinity.
        "float" => (f64::from(f32::MIN).into(), f64::from(f32::MAX).into()),
        _ => return None,
    })
}

pub fn drop_formats(schema: &mut Value) {
    replace_formats(schema, false);
}

pub fn formats_to_bounds(schema: &mut Value) {
    replace_formats(schema, true);
}

/// Whether it takes one value as a number or as text, as a decimal does.
pub fn has_both_spellings(schema: &Value) -> bool {
    ["string", "number"].into_iter().all(|wanted| types(schema).any(|name| name == wanted))
}

/// A bound says nothing of text, so such a type loses that spelling. Repair still takes it.
pub fn bounded_as_number(schema: &mut Value) {
    let bounds = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];
    if !has_both_spellings(schema) || bounds.iter().all(|keyword| schema.get(keyword).is_none()) {
        return;
    }
    let kept: Vec<_> = list(schema, "type").iter().filter(|name| *name != "string").cloned().collect();
    schema["type"] = if let [only] = &kept[..] { only.clone() } else { kept.into() };
    for (keyword, value) in schema.as_object_mut().into_iter().flatten() {
        let values = match (keyword.as_str(), value) {
            ("default", value) => std::slice::from_mut(value),
            ("examples", Value::Array(values)) => values,
            _ => continue,
        };
        for value in values {
            if let Some(number) = value.as_str().and_then(|text| text.parse::<Number>().ok()) {
                *value = number.into();
            }
        }
    }
}

fn replace_formats(schema: &mut Value, with_bounds: bool) {
    each_child_mut(schema, |_, child| replace_formats(child, with_bounds));
    if with_bounds {
        bounded_as_number(schema);
    }
    let Some(object) = schema.as_object_mut() else { return };
    let Some(format) = object.get("format").and_then(Value::as_str) else { return };
    let range = range(format);
    if range.is_some() || format == "double" {
        object.remove("format");
    }
    let Some((min, max)) = range.filter(|_| with_bounds) else { return };
    for (keyword, own, sign) in [("minimum", min, -1.0), ("maximum", max, 1.0)] {
        let outward = |bound: &Value| bound.as_f64().map(|bound| bound * sign);
        if object.get(keyword).is_none_or(|declared| outward(declared) > outward(&own)) {
            object.insert(keyword.into(), own);
        }
    }
}
