//! JSON that is already written, on its way past rmcp.
//!
//! rmcp's types would sort its keys, and take far longer to build than the rest of a request. So
//! rmcp writes an empty value, and the transport fills it in.

use std::sync::{Arc, OnceLock};

use memchr::memmem;

use crate::handler::{Context, admitted};

/// The transport makes one for each request that may need it.
#[derive(Clone, Default)]
pub(crate) struct Gap(Arc<OnceLock<(Place, String)>>);

#[derive(Clone, Copy)]
pub(crate) enum Place {
    /// Written as `[]`.
    Tools,
    /// Written as `{}`.
    StructuredContent,
}

impl Gap {
    pub fn of(request: &Context) -> Option<&Self> {
        request.extensions.get().or_else(|| admitted(&request.extensions)?.gap.as_ref())
    }

    /// `json` must have no line break, which would end the message.
    pub fn reserve(&self, place: Place, json: String) {
        self.0.get_or_init(|| (place, json));
    }

    /// Fills in the message that starts at `start`, if it is the answer. Text in a message cannot
    /// be mistaken for the place, as its quotes are escaped.
    pub fn fill(&self, bytes: &mut Vec<u8>, start: usize) {
        let Some((place, json)) = self.0.get() else { return };
        let empty = match place {
            Place::Tools => r#""tools":[]"#,
            Place::StructuredContent => r#""structuredContent":{}"#,
        };
        let Some(at) = memmem::rfind(&bytes[start..], empty.as_bytes()) else { return };
        let after = bytes.split_off(start + at + empty.len());
        bytes.truncate(bytes.len() - "{}".len());
        bytes.reserve(json.len() + after.len());
        bytes.extend_from_slice(json.as_bytes());
        bytes.extend_from_slice(&after);
    }
}
