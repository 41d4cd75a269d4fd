use std::borrow::Cow;
use std::fmt;

/// Keys come from the model, so a long one is not echoed whole.
const MAX_KEY_CHARS: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step<'a> {
    Key(Cow<'a, str>),
    Index(usize),
}

/// Where a value sits in the arguments. It reads like `lines[2].sku`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Path<'a>(pub Vec<Step<'a>>);

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (depth, step) in self.0.iter().enumerate() {
            match step {
                Step::Index(index) => write!(f, "[{index}]")?,
                Step::Key(key) => {
                    let plain =
                        !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
                    match key.char_indices().nth(MAX_KEY_CHARS) {
                        Some((end, _)) => write!(f, "[{:?}…]", &key[..end])?,
                        None if !plain => write!(f, "[{key:?}]")?,
                        None if depth == 0 => f.write_str(key)?,
                        None => write!(f, ".{key}")?,
                    }
                }
            }
        }
        Ok(())
    }
}
