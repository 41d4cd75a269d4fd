//! Breaking changes, and those that only look so.

use fastrand::Rng;
use serde_json::{Value, json};
use skills_runtime::spec::SkillSpec;
use skills_runtime::{Impact, Manifest};

use crate::random;
use crate::support::Echo;

fn skill(parameters: &Value) -> SkillSpec {
    SkillSpec::new("echo", "Echo.", parameters.clone())
}

fn changes(old: SkillSpec, new: SkillSpec) -> Vec<String> {
    Manifest::new(vec![old])
        .diff(&Manifest::new(vec![new]))
        .changes()
        .iter()
        .map(|change| change.to_string().replace(" `echo`:", ""))
        .collect()
}

#[test]
fn parameters() {
    let old = json!({
        "properties": { "id": { "type": "integer", "maximum": 9 }, "tags": { "type": "array", "items": { "enum": ["a", "b"] } } },
        "required": ["id"],
    });
    let compatible = "compatible: its parameters changed, and take all that they took";
    for (pointer, value, expected) in [
        ("/properties/id/maximum", json!(5), "breaking: `id` was narrowed: its maximum is now 5"),
        ("/properties/id/type", json!("string"), "breaking: `id` no longer takes the type integer"),
        ("/properties/tags/items/enum", json!(["a"]), "breaking: `tags[]` no longer takes \"b\""),
        ("/properties", json!({ "id": { "type": "integer" } }), "breaking: `tags` was removed"),
        ("/required", json!(["id", "tags"]), "breaking: `tags` is now required"),
        ("/required", json!([]), compatible),
        ("/properties/id/maximum", json!(99), compatible),
        ("/properties/id", json!({ "anyOf": [{ "type": "number" }, { "type": "string" }] }), compatible),
        ("/properties/tags/items", json!({ "type": "string" }), compatible),
        (
            "/properties/id",
            json!({ "type": "integer", "maximum": 9, "description": "Its id." }),
            "wording: the wording or order of its parameters changed",
        ),
    ] {
        let mut new = old.clone();
        *new.pointer_mut(pointer).unwrap() = value;
        assert_eq!(changes(skill(&old), skill(&new)), [expected], "{new}");
    }
    assert!(changes(skill(&old), skill(&old)).is_empty());
}

#[test]
fn results() {
    let returning = |line: Value| {
        let mut spec = skill(&json!({}));
        spec.output = Some(
            json!({ "type": "array", "items": { "type": "object", "properties": line, "required": ["id"] } })
                .into(),
        );
        spec
    };
    let old = json!({ "id": { "type": "integer" }, "owner": { "properties": { "name": {} } } });
    for (new, expected) in [
        (json!({ "id": { "type": "integer" } }), "breaking: the result field `[].owner` is gone"),
        (
            json!({ "id": { "type": ["integer", "null"] }, "owner": old["owner"] }),
            "breaking: the result field `[].id` may now have the type null",
        ),
        (
            json!({ "id": old["id"], "owner": old["owner"], "more": {} }),
            "compatible: its result changed, and has all the fields that it had",
        ),
    ] {
        assert_eq!(changes(returning(old.clone()), returning(new)), [expected]);
    }
}

#[test]
fn variants_and_tuple_members_of_a_result_are_compared_apart() {
    let returning = |schema: Value| {
        let mut spec = skill(&json!({}));
        spec.output = Some(schema.into());
        spec
    };
    let variant = |tag: &str, x: &str| json!({ "type": "object", "properties": { "t": { "const": tag }, x: { "type": "string" } }, "required": ["t", x] });
    let union = |x: &str| returning(json!({ "oneOf": [variant("a", x), variant("b", "x")] }));
    assert_eq!(changes(union("x"), union("y")), [r#"breaking: the result field `["a"].x` is gone"#]);
    let tuple = |types: [&str; 2]| {
        returning(json!({ "type": "array", "prefixItems": types.map(|name| json!({ "type": name })) }))
    };
    assert_eq!(changes(tuple(["string", "integer"]), tuple(["integer", "string"])).len(), 2);
}

#[test]
fn a_break_needs_a_major_bump() {
    let release = |version: &str, maximum: u8| {
        let mut spec = skill(&json!({ "properties": { "n": { "maximum": maximum } } }));
        spec.version = version.into();
        spec
    };
    for (old, new, is_silent) in [
        ("1.0.0", vec![release("1.1.0", 5)], true),
        ("1.0.0", vec![release("2.0.0", 5)], false),
        ("0.1.0", vec![release("0.2.0", 5)], false),
        ("1.0.0", vec![release("1.0.0", 9), release("2.0.0", 5)], false),
        ("1.0.0", vec![release("1.0.0", 9), release("1.1.0", 5)], true),
        ("1.0.0", vec![], true),
    ] {
        let diff = Manifest::new(vec![release(old, 9)]).diff(&Manifest::new(new));
        assert_eq!(
            (diff.breaks_silently(), diff.changes()[0].impact),
            (is_silent, Impact::Breaking),
            "{diff:?}"
        );
    }
}

/// Changes one thing, somewhere in the schema.
fn mutate(random: &mut Rng, schema: &mut Value, is_root: bool) {
    let holders = ["properties", "$defs", "items", "prefixItems", "anyOf", "oneOf", "allOf"];
    let mut children: Vec<&mut Value> = Vec::new();
    let descends = random.u8(..4) > 0;
    for (keyword, held) in schema
        .as_object_mut()
        .unwrap()
        .iter_mut()
        .filter(|(keyword, _)| descends && holders.contains(&keyword.as_str()))
    {
        match held {
            Value::Array(items) => children.extend(items),
            Value::Object(_) if keyword == "items" => children.push(held),
            Value::Object(named) => children.extend(named.values_mut()),
            _ => {}
        }
    }
    if !children.is_empty() {
        let at = random.usize(..children.len());
        return mutate(random, children[at], false);
    }
    let keywords: Vec<_> =
        schema.as_object().unwrap().keys().filter(|keyword| *keyword != "$defs").cloned().collect();
    match random.u8(..if is_root { 4 } else { 7 }) {
        0 | 1 => {
            drop(random.choice(keywords).map(|keyword| schema.as_object_mut().unwrap().remove(&keyword)));
        }
        2 => random::constrain(random, schema),
        3 => schema["properties"][["a", "d"][random.usize(..2)]] = random::schema(random, 1),
        4 | 5 => {
            *schema = json!({ if random.bool() { "anyOf" } else { "oneOf" }: [schema.clone(), random::schema(random, 1)] });
        }
        _ => *schema = random::schema(random, 1),
    }
}

#[test]
fn a_compatible_change_refuses_nothing_that_was_taken() {
    let mut tried = 0;
    for seed in 0..1_500 {
        let mut random = Rng::with_seed(seed);
        let old = random::parameters(&mut random);
        let mut new = old.clone();
        mutate(&mut random, &mut new, true);
        let diff = Manifest::new(vec![skill(&old)]).diff(&Manifest::new(vec![skill(&new)]));
        if diff.changes().first().is_none_or(|change| change.impact == Impact::Breaking) {
            continue;
        }
        let (Ok(before), after) = (Echo::of(skill(&old), false), Echo::of(skill(&new), false)) else {
            continue;
        };
        for _ in 0..40 {
            let arguments = random::value(&mut random, &old, &old, 7);
            if before.got(&arguments).is_some() {
                tried += 1;
                let outcome = after.as_ref().unwrap().call(&arguments);
                assert!(!outcome.is_error(), "seed {seed}\n{old}\n{new}\n{arguments}\n{outcome:?}");
            }
        }
    }
    assert!(tried > 5_000, "{tried}");
}
