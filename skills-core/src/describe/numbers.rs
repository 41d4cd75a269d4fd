//! schemars marks Rust's number types with formats that no provider knows. Bounds say the same.

use serde_json::Value;

use crate::keywords::each_child_mut;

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

fn replace_formats(schema: &mut Value, with_bounds: bool) {
    each_child_mut(schema, |_, child| replace_formats(child, with_bounds));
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
