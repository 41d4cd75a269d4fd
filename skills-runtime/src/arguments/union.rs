//! Which of a union's forms a value was meant as, judged without looking inside its members.

use serde_json::Value;
use skills_core::__private::tape::Node;

use super::shape::{Id, Property, Shape, Shapes, Types};
use super::spelling;

/// The value under the property's name, however that is spelled.
fn sent<'a>(object: Node<'a>, property: &Property) -> Option<Node<'a>> {
    let respelled =
        || object.as_object()?.find(|(key, _)| spelling::same(key, &property.name)).map(|(_, value)| value);
    object.get(&property.name).or_else(respelled)
}

/// Whether a tag of the form rules the value out.
fn has_other_tag(shapes: &Shapes, form: &Shape, node: Node<'_>) -> bool {
    form.properties.iter().any(|property| {
        let Some(Value::String(tag)) = shapes.tag(property) else { return false };
        sent(node, property).and_then(Node::as_str).is_some_and(|text| !spelling::same(text, tag))
    })
}

/// How many of the object's keys the form declares, and how many are unknown or missing.
fn overlap(form: &Shape, node: Node<'_>) -> (usize, usize) {
    let (mut known, mut wrong) = (0, 0);
    for (key, _) in node.as_object().into_iter().flatten() {
        if form.property(key).is_some()
            || form.properties.iter().any(|property| spelling::same(key, &property.name))
        {
            known += 1;
        } else if form.member(key).is_none() {
            wrong += 1;
        }
    }
    (
        known,
        wrong
            + form
                .properties
                .iter()
                .filter(|property| property.required && sent(node, property).is_none())
                .count(),
    )
}

/// The forms that take the value's type.
pub(super) fn of_its_type<'s>(
    shapes: &'s Shapes,
    id: Id,
    node: Node<'_>,
) -> impl Iterator<Item = Id> + Clone + 's {
    let own = Types::of(node);
    shapes[id].forms.iter().copied().filter(move |form| shapes[*form].types.has(own))
}

/// The forms that a container could be made to fit.
pub(super) fn plausible(shapes: &Shapes, id: Id, node: Node<'_>) -> Vec<Id> {
    let could_fit = |form: &Id| {
        node.as_object().is_none()
            || (!has_other_tag(shapes, &shapes[*form], node) && overlap(&shapes[*form], node).1 == 0)
    };
    of_its_type(shapes, id, node).filter(could_fit).collect()
}

pub(super) enum Nearest<'s> {
    /// The value's type or tag leaves no doubt.
    Certain(Id),
    Likeliest(Id),
    /// All forms have a tag under this key, and the value has none of them.
    BadTag(&'s str, Vec<Value>),
    None,
}

pub(super) fn nearest<'s>(shapes: &'s Shapes, id: Id, node: Node<'_>) -> Nearest<'s> {
    let forms = of_its_type(shapes, id, node);
    let Some(first) = forms.clone().next() else { return Nearest::None };
    if forms.clone().nth(1).is_none() {
        return Nearest::Certain(first);
    }
    if node.as_array().is_some() {
        return Nearest::Likeliest(first);
    }
    let tags = shapes[first].properties.iter().find_map(|property| {
        let tags = forms.clone().map(|form| shapes.tag(shapes[form].property(&property.name)?).cloned());
        let tags = tags.collect::<Option<Vec<_>>>()?;
        tags.iter().any(|tag| *tag != tags[0]).then_some((property, tags))
    });
    if let Some((property, tags)) = tags {
        let given = sent(node, property);
        let is_given = |tag: &Value| match (tag.as_str(), given.and_then(Node::as_str)) {
            (Some(tag), Some(text)) => spelling::same(tag, text),
            _ => given.is_some_and(|given| given.tokens().len() == 1 && given.to_value() == *tag),
        };
        let matching: Vec<_> = forms.clone().zip(&tags).filter(|(_, tag)| is_given(tag)).collect();
        match matching.as_slice() {
            [] => return Nearest::BadTag(&property.name, tags),
            [(form, _)] => return Nearest::Certain(*form),
            _ => {}
        }
    }
    (forms.filter(|form| !has_other_tag(shapes, &shapes[*form], node)))
        .map(|form| (overlap(&shapes[form], node), form))
        .filter(|((known, _), _)| *known > 0)
        .min_by_key(|((known, wrong), _)| (*wrong, std::cmp::Reverse(*known)))
        .map_or(Nearest::None, |(_, form)| Nearest::Likeliest(form))
}
