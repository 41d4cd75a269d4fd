use std::fmt;

use serde::{Deserialize, Serialize};

/// A result made of text and media, in order.
///
/// ```
/// use skills_core::Content;
///
/// let content = Content::new().text("Sales by month:").image("image/png", [0x89, b'P', b'N', b'G']);
/// assert_eq!(content.to_string(), "Sales by month:\n[image/png, 4 bytes]");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Content(Vec<Part>);

/// One piece of a [`Content`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Part {
    /// Plain text.
    Text(String),
    /// A picture.
    Image(Media),
    /// A recording.
    Audio(Media),
    /// A document, and the address that it is known by.
    Resource {
        /// Such as `file:///reports/march.csv`.
        uri: String,
        /// Such as `text/csv`.
        mime_type: String,
        /// What it holds.
        text: String,
    },
}

/// Encoded bytes and their type.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Media {
    /// Such as `image/png`.
    pub mime_type: String,
    /// The file's bytes, not base64.
    pub data: Vec<u8>,
}

impl Content {
    /// No parts yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Appends text.
    #[must_use]
    pub fn text(self, text: impl Into<String>) -> Self {
        self.with(Part::Text(text.into()))
    }

    /// Appends a picture.
    #[must_use]
    pub fn image(self, mime_type: impl Into<String>, data: impl Into<Vec<u8>>) -> Self {
        self.with(Part::Image(Media { mime_type: mime_type.into(), data: data.into() }))
    }

    /// Appends a recording.
    #[must_use]
    pub fn audio(self, mime_type: impl Into<String>, data: impl Into<Vec<u8>>) -> Self {
        self.with(Part::Audio(Media { mime_type: mime_type.into(), data: data.into() }))
    }

    /// Appends a document. An MCP client gets it as a resource, and a provider as text.
    #[must_use]
    pub fn resource(
        self,
        uri: impl Into<String>,
        mime_type: impl Into<String>,
        text: impl Into<String>,
    ) -> Self {
        self.with(Part::Resource { uri: uri.into(), mime_type: mime_type.into(), text: text.into() })
    }

    /// The parts, in order.
    pub fn parts(&self) -> &[Part] {
        &self.0
    }

    fn with(mut self, part: Part) -> Self {
        self.0.push(part);
        self
    }
}

impl FromIterator<Part> for Content {
    fn from_iter<I: IntoIterator<Item = Part>>(parts: I) -> Self {
        Self(parts.into_iter().collect())
    }
}

/// The text parts, one to a line, with a short note in place of each piece of media.
impl fmt::Display for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, part) in self.0.iter().enumerate() {
            write!(f, "{}{part}", if index == 0 { "" } else { "\n" })?;
        }
        Ok(())
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) | Self::Resource { text, .. } => f.write_str(text),
            Self::Image(media) | Self::Audio(media) => write!(f, "{media:?}"),
        }
    }
}

impl fmt::Debug for Media {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}, {} bytes]", self.mime_type, self.data.len())
    }
}
