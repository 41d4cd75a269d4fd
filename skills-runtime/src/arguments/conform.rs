//! Rewrites arguments that failed validation into the one thing that they can mean.
//!
//! A value that fits is copied. So is one with no reading or with two, which leaves it for
//! validation to refuse. The result is always validated again.

use skills_core::__private::tape::{self, Items, Members, Node, Number, Path, Step, Token};

use super::shape::{Id, Property, Shape, Shapes, Types};
use super::union::{self, Nearest};
use super::{MAX_DEPTH, Repair, RepairKind, reader, scalars, spelling};

/// Trying forms costs more with each level, so it gets this many passes over the input in all.
const PASSES: usize = 64;
/// What a small call may spend besides.
const BASE_BUDGET: usize = 1 << 16;
/// How often text may be decoded inside decoded text.
const MAX_ENCODINGS: u8 = 3;

#[derive(Clone, Copy, Default)]
pub(crate) struct Policy {
    /// Without it, only what JSON Schema or a strict dialect allows is rewritten: `null` for an
    /// optional key, and `20.0` for an integer.
    pub repair: bool,
    /// Dropping a blank filter can widen a delete, so this is for read-only skills.
    pub drop_blanks: bool,
}

#[derive(Default)]
pub(super) struct Conformed<'a> {
    pub tape: Vec<Token<'a>>,
    pub repairs: Vec<Repair>,
}

pub(super) fn conform<'a>(shapes: &'a Shapes, id: Id, node: Node<'a>, policy: Policy) -> Conformed<'a> {
    let tokens = node.tokens().len();
    let out = Conformed { tape: Vec::with_capacity(tokens + 4), repairs: Vec::new() };
    let budget = BASE_BUDGET + weight(node) * PASSES;
    let mut conformer = Conformer {
        shapes,
        policy,
        out,
        path: Path::default(),
        budget,
        encodings: 0,
        choices: foldhash::HashMap::default(),
    };
    conformer.value(node, id);
    conformer.out
}

/// What one pass over a value costs. Text counts by its length, since it may be decoded.
fn weight(node: Node<'_>) -> usize {
    node.tokens().iter().map(|token| 1 + token.as_str().map_or(0, str::len) / 2).sum()
}

struct Conformer<'a> {
    shapes: &'a Shapes,
    policy: Policy,
    out: Conformed<'a>,
    path: Path<'a>,
    budget: usize,
    encodings: u8,
    /// By value, union and whether repair is on. Without it, each form of a union above would
    /// decide all of those below again.
    choices: foldhash::HashMap<(usize, &'a [Id], bool), Choice>,
}

/// The form to read a container in, and how. `None` leaves it as it came.
type Choice = Option<(Id, Policy)>;

/// The distinct readings of one value that were found to fit.
enum Readings<'a> {
    None,
    One(Conformed<'a>, Id),
    /// Two that differ, or a search that could not be finished.
    Unsure,
}

impl<'a> Conformer<'a> {
    fn note(&mut self, kind: RepairKind) {
        self.out.repairs.push(Repair { kind, path: self.path.to_string() });
    }

    fn copy(&mut self, node: Node<'a>) {
        node.copy_to(&mut self.out.tape);
    }

    fn value(&mut self, node: Node<'a>, id: Id) {
        if id == Shapes::ANY || self.path.0.len() > MAX_DEPTH {
            self.copy(node);
        } else if Types::of(node).has(Types::ARRAY.or(Types::OBJECT)) {
            self.container(node, id);
        } else if self.shapes.fits(id, node) {
            self.copy(node);
        } else {
            self.scalar(node, id);
        }
    }

    /// Runs `write` aside, and adds what it wrote to `readings` if that fits.
    fn attempt(
        &mut self,
        readings: &mut Readings<'a>,
        node: Node<'a>,
        id: Id,
        write: impl FnOnce(&mut Self),
    ) {
        if self.budget == 0 || matches!(readings, Readings::Unsure) {
            *readings = Readings::Unsure;
            return;
        }
        self.budget = self.budget.saturating_sub(weight(node));
        let outer = std::mem::take(&mut self.out);
        write(self);
        let reading = std::mem::replace(&mut self.out, outer);
        let value = Node::new(&reading.tape);
        match readings {
            _ if self.budget == 0 => *readings = Readings::Unsure,
            _ if !self.shapes.fits(id, value) => {}
            Readings::None => *readings = Readings::One(reading, id),
            Readings::One(first, _) if first.tape == reading.tape => {}
            _ => *readings = Readings::Unsure,
        }
    }

    /// Writes the one reading, or the value as it came if that is in doubt. False if there is none.
    fn settle(&mut self, readings: Readings<'a>, node: Node<'a>) -> bool {
        match readings {
            Readings::None => return false,
            Readings::Unsure => self.copy(node),
            Readings::One(mut reading, _) => {
                self.out.tape.append(&mut reading.tape);
                self.out.repairs.append(&mut reading.repairs);
            }
        }
        true
    }

    fn scalar(&mut self, node: Node<'a>, id: Id) {
        let shapes = self.shapes;
        if let Token::Number(whole @ Number::Whole(_)) = *node.token()
            && shapes[id].types.has(Types::INTEGER)
        {
            self.out.tape.push(Token::Number(whole.settled()));
            return self.note(RepairKind::FloatToInteger);
        }
        if !self.policy.repair || node.is_null() {
            return self.copy(node);
        }
        let mut readings = Readings::None;
        for &form in &shapes[id].forms {
            for (token, kind) in scalars::readings(node, &shapes[form]) {
                self.attempt(&mut readings, node, form, |this| {
                    this.out.tape.push(token);
                    this.note(kind);
                });
            }
        }
        if self.settle(readings, node) {
            return;
        }
        // Text that opens like a container is that or nothing: cut off, it must not become an item.
        let opens =
            |text: &&str| text.trim_start().starts_with(['[', '{']) || text.trim_start().starts_with("```");
        match node.as_str().filter(opens).filter(|_| shapes[id].types.has(Types::ARRAY.or(Types::OBJECT))) {
            Some(text) if self.decode(text, id) => {}
            None if self.reshape(node, id) => {}
            _ => self.copy(node),
        }
    }

    /// Reads a container out of text, and goes on with it in the text's place.
    fn decode(&mut self, text: &str, id: Id) -> bool {
        let depth = MAX_DEPTH.saturating_sub(self.path.0.len());
        let Some(reading) = reader::read(text, depth, true).ok().filter(|_| self.encodings < MAX_ENCODINGS)
        else {
            return false;
        };
        self.note(RepairKind::Decoded);
        let mut inner = Conformer {
            out: Conformed::default(),
            path: self.path.clone(),
            encodings: self.encodings + 1,
            choices: foldhash::HashMap::default(),
            ..*self
        };
        inner.value(Node::new(&reading.tape), id);
        self.budget = inner.budget;
        self.out.repairs.append(&mut inner.out.repairs);
        self.out.tape.extend(inner.out.tape.iter().map(Token::to_owned_token));
        true
    }

    /// The last resort: one value for an array of it, or an array of one for that value.
    fn reshape(&mut self, node: Node<'a>, id: Id) -> bool {
        let mut readings = Readings::None;
        match node.as_array() {
            Some(items) => {
                if let Some(item) = spelling::only(items).filter(|item| !item.is_null()) {
                    self.attempt(&mut readings, node, id, |this| {
                        this.note(RepairKind::Unwrapped);
                        this.value(item, id);
                    });
                }
            }
            // Is `"a, b"` one item or two?
            None if node
                .as_str()
                .is_some_and(|text| text.trim().is_empty() || text.contains([',', '，', '、'])) => {}
            None => {
                let shapes = self.shapes;
                for &form in shapes[id].forms.iter().filter(|form| shapes[**form].types.has(Types::ARRAY)) {
                    self.attempt(&mut readings, node, form, |this| this.wrap(node, form));
                }
            }
        }
        self.settle(readings, node)
    }

    fn wrap(&mut self, node: Node<'a>, form: Id) {
        self.note(RepairKind::Wrapped);
        self.array(std::iter::once(node), &self.shapes[form]);
    }

    fn container(&mut self, node: Node<'a>, id: Id) {
        let shapes = self.shapes;
        if !shapes[id].types.has(Types::of(node)) {
            if !(self.policy.repair && self.reshape(node, id)) {
                self.copy(node);
            }
            return;
        }
        if let [form] = shapes[id].forms[..] {
            return self.in_form(node, form);
        }
        let forms = union::plausible(shapes, id, node);
        if let [form] = forms[..] {
            return self.in_form(node, form);
        }
        let key = (node.tokens().as_ptr().addr(), shapes[id].forms.as_slice(), self.policy.repair);
        let choice = self.choices.get(&key).copied().unwrap_or_else(|| self.choose(node, id, &forms));
        self.choices.insert(key, choice);
        match choice {
            Some((form, policy)) => self.with_policy(policy, |this| this.in_form(node, form)),
            None => self.copy(node),
        }
    }

    fn with_policy(&mut self, policy: Policy, write: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.policy, policy);
        write(self);
        self.policy = outer;
    }

    /// Decides between forms that a look at the container's own keys cannot tell apart.
    fn choose(&mut self, node: Node<'a>, id: Id, forms: &[Id]) -> Choice {
        if self.shapes.fits(id, node) {
            return None;
        }
        // A form that takes it without repair wins over any that would need one.
        let may_settle =
            node.tokens().iter().any(|token| matches!(token, Token::Null | Token::Number(Number::Whole(_))));
        let rounds = [may_settle.then(Policy::default), self.policy.repair.then_some(self.policy)];
        for policy in rounds.into_iter().flatten() {
            let mut readings = Readings::None;
            for &form in forms {
                if policy.repair || matches!(readings, Readings::None) {
                    self.attempt(&mut readings, node, form, |this| {
                        this.with_policy(policy, |this| this.in_form(node, form));
                    });
                }
            }
            match readings {
                Readings::One(_, form) => return Some((form, policy)),
                Readings::Unsure => return None,
                Readings::None => {}
            }
        }
        // It will be refused. Mend what can be, so that only the real faults are reported.
        match union::nearest(self.shapes, id, node) {
            Nearest::Certain(form) | Nearest::Likeliest(form) if forms.is_empty() => {
                Some((form, self.policy))
            }
            _ => None,
        }
    }

    fn in_form(&mut self, node: Node<'a>, id: Id) {
        let form = &self.shapes[id];
        match (node.as_object(), node.as_array()) {
            (Some(members), _) => self.object(node, members, form),
            (_, Some(items)) if self.may_be_one_item(node, &items, id) => {
                let mut readings = Readings::None;
                self.attempt(&mut readings, node, id, |this| this.array(items.clone(), form));
                self.attempt(&mut readings, node, id, |this| this.wrap(node, id));
                if !self.settle(readings, node) {
                    self.copy(node);
                }
            }
            (_, items) => self.array(items.into_iter().flatten(), form),
        }
    }

    /// `[1, 2]` for a list of lists can be `[[1, 2]]` as well as `[[1], [2]]`.
    fn may_be_one_item(&self, node: Node<'a>, items: &Items<'a>, form: Id) -> bool {
        let item = self.shapes[form].item(0);
        self.policy.repair
            && item != Shapes::ANY
            && self.shapes[item].types.has(Types::ARRAY)
            && items.len() > 0
            && !self.shapes.fits(form, node)
    }

    fn array(&mut self, items: impl Iterator<Item = Node<'a>>, form: &Shape) {
        let start = tape::open(&mut self.out.tape);
        let mut len = 0;
        for item in items {
            self.path.0.push(Step::Index(len));
            self.value(item, form.item(len));
            self.path.0.pop();
            len += 1;
        }
        self.out.tape[start] = Token::Array { len, span: self.out.tape.len() - start };
    }

    fn object(&mut self, node: Node<'a>, members: Members<'a>, form: &'a Shape) {
        let start = tape::open(&mut self.out.tape);
        let (mut len, mut renames) = (0, None);
        for (sent, value) in members {
            let (mut key, mut shape) = (sent, form.member(sent));
            if shape.is_none() && self.policy.repair {
                let renames = renames.get_or_insert_with(|| respellings(node, form));
                if let Some((_, property)) = renames.iter().find(|(from, _)| *from == sent) {
                    (key, shape) = (&property.name, Some(property.shape));
                }
            }
            self.path.0.push(Step::Key(key.into()));
            if key != sent {
                self.note(RepairKind::KeySpelling);
            }
            if !form.property(key).is_some_and(|property| self.means_absent(value, property)) {
                self.out.tape.push(Token::Text(key));
                self.value(value, shape.unwrap_or(Shapes::ANY));
                len += 1;
            }
            self.path.0.pop();
        }
        self.out.tape[start] = Token::Object { len, span: self.out.tape.len() - start };
    }

    fn means_absent(&mut self, value: Node<'a>, property: &Property) -> bool {
        let is_blank = self.policy.drop_blanks && value.as_str() == Some("");
        let means_absent =
            !property.required && (value.is_null() || is_blank) && !self.shapes.fits(property.shape, value);
        if means_absent && is_blank {
            self.note(RepairKind::BlankDropped);
        }
        means_absent
    }
}

/// The unknown keys that are a property's name but for spelling, where no other key claims it.
fn respellings<'a>(object: Node<'a>, form: &'a Shape) -> Vec<(&'a str, &'a Property)> {
    let unknown = object.as_object().into_iter().flatten().filter(|(key, _)| form.member(key).is_none());
    let mut claims: Vec<(Option<&str>, &Property)> = Vec::new();
    for (key, _) in unknown {
        let Some(property) =
            spelling::only(form.properties.iter().filter(|property| spelling::same(key, &property.name)))
        else {
            continue;
        };
        match claims.iter_mut().find(|(_, claimed)| claimed.name == property.name) {
            Some((claimant, _)) => *claimant = None,
            None => claims.push((Some(key).filter(|_| object.get(&property.name).is_none()), property)),
        }
    }
    claims.into_iter().filter_map(|(key, property)| Some((key?, property))).collect()
}
