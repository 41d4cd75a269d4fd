//! Short stand-ins for arguments, results and callers, so that tables hold no secret and no large key.

use std::hash::{BuildHasher, Hash, Hasher, RandomState};

use serde_json::Value;
use skills_core::__private::tape::{self, Node, Number, Token};
use skills_core::Caller;

/// Keyed at random, so that nobody can make two inputs meet.
#[derive(Default)]
pub(crate) struct Digests([RandomState; 2], foldhash::quality::RandomState);

impl Digests {
    /// For where a collision could only refuse a call with advice.
    pub fn quick(&self, value: impl Hash) -> u64 {
        self.1.hash_one(value)
    }

    pub fn quick_of_arguments(&self, arguments: Node<'_>) -> u64 {
        self.quick(Json(arguments))
    }

    /// Everything that a result may depend on. The turn and the request id name a call, not its caller.
    pub fn cache_key(&self, skill: u64, caller: &Caller, arguments: Node<'_>) -> [u64; 2] {
        let scopes: Vec<_> = caller.granted_scopes().collect();
        let context: Vec<_> = caller.context_values().map(|(key, value)| (key, Parsed(value))).collect();
        let who = (caller.agent(), caller.user_id(), caller.conversation_id(), scopes, context);
        self.0.each_ref().map(|keys| keys.hash_one((skill, &who, Json(arguments))))
    }
}

struct Parsed<'a>(&'a Value);

impl Hash for Parsed<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Json(Node::new(&tape::from_value(self.0))).hash(state);
    }
}

/// Hashes alike whatever the order of keys.
struct Json<'a>(Node<'a>);

impl Hash for Json<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let node = self.0;
        if let Some(members) = node.as_object() {
            let mut members: Vec<_> = members.map(|(key, value)| (key, Self(value))).collect();
            members.sort_unstable_by_key(|(key, _)| *key);
            (b'{', members).hash(state);
        } else if let Some(items) = node.as_array() {
            state.write_u8(b'[');
            items.for_each(|item| Self(item).hash(state));
            state.write_u8(b']');
        } else {
            match *node.token() {
                Token::Bool(flag) => (b'b', flag).hash(state),
                Token::Number(Number::Unsigned(number)) => (b'+', number).hash(state),
                Token::Number(Number::Negative(number)) => (b'-', number).hash(state),
                Token::Number(Number::Whole(number) | Number::Float(number)) => {
                    (b'.', number.to_bits()).hash(state);
                }
                _ => (b'"', node.as_str()).hash(state),
            }
        }
    }
}
