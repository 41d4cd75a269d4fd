//! Finds every fault in arguments that the validator refused, and words each for the model.
//!
//! The validator's own errors are no good for this: they name keywords, and for a union they list
//! every failure of every branch, which multiplies with each level.

use jsonschema::ValidationError;
use jsonschema::paths::LocationSegment;
use serde_json::Value;
use skills_core::__private::tape::{MAX_EXACT_FLOAT, Node, Number, Path, Step, Token};

use super::instance::Local;
use super::shape::{Id, Shape, Shapes, Types};
use super::union::{self, Nearest};
use super::{Fault, FaultKind, HIDDEN, MAX_FAULTS, spelling, words};

/// The keywords of a container that its description in words covers.
const WORDED: [&str; 7] =
    ["minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties", "enum", "const"];
const MAX_DETAIL_CHARS: usize = 240;

/// At most one more than `MAX_FAULTS`, which tells that there are more.
pub(super) fn faults(shapes: &Shapes, id: Id, node: Node<'_>, secrets: &[String]) -> Vec<Fault> {
    let mut explainer = Explainer { shapes, secrets, path: Path::default(), faults: Vec::new(), listings: 0 };
    explainer.value(node, id);
    explainer.faults.truncate(MAX_FAULTS + 1);
    explainer.faults
}

/// A fault in the validator's words, for the rare keywords that have none of ours.
pub(super) fn from_error(at: &Path<'_>, error: &ValidationError<'_>) -> Fault {
    let mut path = at.clone();
    path.0.extend(error.instance_path().segments().map(|segment| match segment {
        LocationSegment::Property(key) => Step::Key(key.into_owned().into()),
        LocationSegment::Index(index) => Step::Index(index),
    }));
    Fault::explained(
        FaultKind::Invalid,
        path,
        words::clipped(&error.masked_with("the value").to_string(), MAX_DETAIL_CHARS),
    )
}

struct Explainer<'a> {
    shapes: &'a Shapes,
    /// The parameters whose values, and whose own keys, must not be told.
    secrets: &'a [String],
    path: Path<'a>,
    faults: Vec<Fault>,
    /// How many unions have had their shapes listed.
    listings: usize,
}

impl<'a> Explainer<'a> {
    fn is_full(&self) -> bool {
        self.faults.len() > MAX_FAULTS
    }

    /// The arguments as a whole count too, since there the secret is somewhere in the text.
    fn is_secret(&self) -> bool {
        match self.path.0.first() {
            Some(Step::Key(parameter)) => self.secrets.iter().any(|secret| secret == parameter),
            _ => !self.secrets.is_empty(),
        }
    }

    fn under(&mut self, step: Step<'a>, explain: impl FnOnce(&mut Self)) {
        self.path.0.push(step);
        explain(self);
        self.path.0.pop();
    }

    fn value(&mut self, node: Node<'a>, id: Id) {
        let (shapes, before) = (self.shapes, self.faults.len());
        let is_container = Types::of(node).has(Types::ARRAY.or(Types::OBJECT));
        // A plain container is not validated as a whole, or each level would do so again.
        let is_plain = is_container && shapes[id].forms == [id];
        if id == Shapes::ANY || (!is_plain && shapes.fits(id, node)) {
            return;
        }
        match if is_container { union::nearest(shapes, id, node) } else { Nearest::None } {
            Nearest::Certain(form) => self.container(node, form),
            Nearest::Likeliest(form) => {
                let listings = self.listings;
                self.container(node, form);
                // Of unions inside unions, only the innermost is worth listing.
                if self.faults.len() > before && self.listings == listings {
                    self.listings += 1;
                    let detail = Some("the faults that follow are against the nearest of these".into());
                    let expected = Some(words::expected(shapes, id, None));
                    self.faults.insert(
                        before,
                        Fault { expected, detail, ..Fault::new(FaultKind::Invalid, &self.path) },
                    );
                }
            }
            Nearest::BadTag(key, tags) => {
                self.under(Step::Key(key.into()), |this| this.bad_tag(node.get(key), &tags));
            }
            Nearest::None => return self.invalid(node, id),
        }
        if !is_plain && self.faults.len() == before {
            self.invalid(node, id);
        }
    }

    fn invalid(&mut self, node: Node<'a>, id: Id) {
        let shapes = self.shapes;
        let told = Some(node).filter(|_| !self.is_secret());
        let listed = shapes[id].forms.iter().filter_map(|form| shapes[*form].values()).flatten();
        let is_inexact = matches!(node.token(), Token::Number(Number::Float(value)) if value.abs() >= MAX_EXACT_FLOAT)
            && shapes[id].types.has(Types::INTEGER)
            && !shapes[id].types.has(Types::FRACTION);
        let detail = if is_inexact {
            Some("write a large integer in plain digits")
        } else {
            let fitting = shapes[id].forms.iter().filter(|form| **form != id && shapes.fits(**form, node));
            (fitting.count() > 1).then_some("it must fit exactly one of these")
        };
        self.faults.push(Fault {
            expected: Some(words::expected(shapes, id, Some(node))),
            received: told.map(words::received),
            nearest: told.and_then(|node| nearest_value(node, listed)),
            detail: detail.map(Into::into),
            ..Fault::new(FaultKind::Invalid, &self.path)
        });
    }

    fn bad_tag(&mut self, sent: Option<Node<'a>>, tags: &[Value]) {
        let told = sent.filter(|_| !self.is_secret());
        self.faults.push(Fault {
            expected: Some(words::one_of(tags)),
            received: told.map(words::received),
            nearest: told.and_then(|sent| nearest_value(sent, tags)),
            ..Fault::new(if sent.is_some() { FaultKind::Invalid } else { FaultKind::Missing }, &self.path)
        });
    }

    fn container(&mut self, node: Node<'a>, id: Id) {
        let (shapes, form) = (self.shapes, &self.shapes[id]);
        if let Some(error) = shapes
            .own_rules(id)
            .filter(|rules| !rules.is_valid(Local(node)))
            .and_then(|rules| rules.validate(Local(node)).err())
        {
            let is_worded = error.instance_path().is_empty() && WORDED.contains(&error.kind().keyword());
            if is_worded || (self.is_secret() && error.kind().keyword() != "required") {
                self.invalid(node, id);
            } else {
                self.faults.push(from_error(&self.path, &error));
            }
        }
        for (index, item) in node.as_array().into_iter().flatten().enumerate() {
            if self.is_full() {
                return;
            }
            self.under(Step::Index(index), |this| this.value(item, form.item(index)));
        }
        let Some(members) = node.as_object() else { return };
        for (key, value) in members {
            if self.is_full() {
                return;
            }
            let is_part_of_secret =
                !self.path.0.is_empty() && self.is_secret() && form.property(key).is_none();
            self.under(Step::Key(if is_part_of_secret { HIDDEN } else { key }.into()), |this| {
                match form.member(key) {
                    Some(shape) => this.value(value, shape),
                    None => this.unknown(key, node, form),
                }
            });
        }
        for property in
            form.properties.iter().filter(|property| property.required && node.get(&property.name).is_none())
        {
            self.under(Step::Key(property.name.as_str().into()), |this| {
                let expected = Some(words::expected(shapes, property.shape, None));
                this.faults.push(Fault { expected, ..Fault::new(FaultKind::Missing, &this.path) });
            });
        }
    }

    /// Its value is never echoed: it may be a secret under a misspelt name.
    fn unknown(&mut self, key: &str, object: Node<'a>, form: &Shape) {
        let names = form.properties.iter().map(|property| property.name.as_str());
        let twin = names.clone().find(|name| spelling::same(key, name) && object.get(name).is_some());
        let unsent = names.clone().filter(|name| object.get(name).is_none());
        let nearest =
            spelling::near(key, unsent).first().filter(|_| twin.is_none()).map(|name| (*name).to_owned());
        let detail = match twin {
            Some(twin) => Some(format!("\"{twin}\" is given as well, so send only that")),
            None if nearest.is_some() => None,
            None if form.map_values().is_some() => Some("it is not a valid key for this map".into()),
            None if names.len() == 0 => Some("no keys are taken here".into()),
            None => Some(format!("the keys are {}", words::listed(names.map(Into::into)))),
        };
        self.faults.push(Fault { nearest, detail, ..Fault::new(FaultKind::Unknown, &self.path) });
    }
}

fn nearest_value<'v>(sent: Node<'_>, values: impl IntoIterator<Item = &'v Value>) -> Option<String> {
    spelling::near(sent.as_str()?, values.into_iter().filter_map(Value::as_str))
        .first()
        .map(|value| (*value).to_owned())
}
