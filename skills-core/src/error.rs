use std::any::Any;
use std::convert::Infallible;
use std::fmt;

/// Any error that can cross threads.
pub type Cause = Box<dyn std::error::Error + Send + Sync>;

/// An error's text, and that of each error behind it.
pub fn chain(error: &(dyn std::error::Error + 'static)) -> String {
    let texts: Vec<_> =
        std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect();
    texts.join(": ")
}

/// Whose fault a failed call is, which decides what the model is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorClass {
    /// The call was wrong. The model is told what to fix.
    Arguments,
    /// The call was understood and refused. The model is told why, in the author's words.
    Business,
    /// The service failed. The model gets a reference id; only the host gets the cause.
    Internal,
}

/// A skill's error, with its [`ErrorClass`].
///
/// `?` turns any other error into an internal one, so nothing reaches the model by accident.
/// The exception is a `&'static str`, which can only be the author's own words.
///
/// ```
/// use skills_core::{Error, ErrorClass, OrReject};
///
/// fn port(text: &str) -> Result<u16, Error> {
///     let text = text.strip_prefix(':').ok_or("a port starts with a colon")?;
///     Ok(text.parse()?)
/// }
///
/// assert_eq!(port("80").unwrap_err().class(), ErrorClass::Business);
/// assert_eq!(port(":x").unwrap_err().class(), ErrorClass::Internal);
/// assert_eq!("x".parse::<u16>().or_reject().unwrap_err().class(), ErrorClass::Business);
/// ```
// Not a `std::error::Error`: that would rule out the blanket `From` which makes `?` work.
#[derive(Debug)]
pub struct Error(pub(crate) Box<Failure>);

#[doc(hidden)]
#[derive(Debug)]
pub enum Failure {
    Invalid { path: String, message: String },
    Rejected { message: String, retryable: bool },
    Internal(Cause),
    Unsettled(Cause),
    Relayed { class: ErrorClass, text: String },
}

impl Error {
    /// The arguments are wrong in a way that the schema cannot express. Name the parameter with
    /// [`Error::at`].
    pub fn invalid(message: impl Into<String>) -> Self {
        Self(Box::new(Failure::Invalid { path: String::new(), message: message.into() }))
    }

    /// The request cannot be met, for a reason that the model and its user may read.
    pub fn rejected(message: impl Into<String>) -> Self {
        Self(Box::new(Failure::Rejected { message: message.into(), retryable: false }))
    }

    /// The service failed. The model never sees `cause`.
    pub fn internal(cause: impl Into<Cause>) -> Self {
        Self(Box::new(Failure::Internal(cause.into())))
    }

    /// Like [`Error::internal`], where it is not known whether the work was done, as when a request
    /// got no reply. Unless the skill is read-only or idempotent, the model is told to check first.
    pub fn unsettled(cause: impl Into<Cause>) -> Self {
        Self(Box::new(Failure::Unsettled(cause.into())))
    }

    /// An error that another service has already worded for a model. It is passed on as it stands.
    pub fn relayed(class: ErrorClass, text: impl Into<String>) -> Self {
        Self(Box::new(Failure::Relayed { class, text: text.into() }))
    }

    /// Names the argument that an [`Error::invalid`] is about, such as `to` or `lines[2].sku`.
    /// Other errors are returned unchanged.
    #[must_use]
    pub fn at(mut self, argument: impl Into<String>) -> Self {
        if let Failure::Invalid { path, .. } = &mut *self.0 {
            *path = argument.into();
        }
        self
    }

    /// Tells the model that an [`Error::rejected`] may pass if it is tried again later. Other
    /// errors are returned unchanged.
    #[must_use]
    pub fn retryable(mut self) -> Self {
        if let Failure::Rejected { retryable, .. } = &mut *self.0 {
            *retryable = true;
        }
        self
    }

    /// The error's class.
    pub fn class(&self) -> ErrorClass {
        match *self.0 {
            Failure::Invalid { .. } => ErrorClass::Arguments,
            Failure::Rejected { .. } => ErrorClass::Business,
            Failure::Internal(_) | Failure::Unsettled(_) => ErrorClass::Internal,
            Failure::Relayed { class, .. } => class,
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        *error.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.0 {
            Failure::Invalid { path, message } if !path.is_empty() => write!(f, "{path}: {message}"),
            Failure::Invalid { message, .. } | Failure::Rejected { message, .. } => f.write_str(message),
            Failure::Relayed { text, .. } => f.write_str(text),
            Failure::Internal(cause) | Failure::Unsettled(cause) => cause.fmt(f),
        }
    }
}

impl<E: Into<Cause> + 'static> From<E> for Error {
    fn from(error: E) -> Self {
        match (&error as &dyn Any).downcast_ref::<&'static str>() {
            Some(words) => Self::rejected(*words),
            None => Self::internal(error),
        }
    }
}

/// Gives each variant of your error type its class. A skill that returns the type uses this.
///
/// `?` cannot see this trait when it converts to [`Error`]: there, write
/// `.map_err(Classify::classify)?`.
///
/// ```
/// use skills_core::{Classify, Error};
///
/// enum RefundError {
///     TooLate,
///     Ledger(std::io::Error),
/// }
///
/// impl Classify for RefundError {
///     fn classify(self) -> Error {
///         match self {
///             Self::TooLate => Error::rejected("refunds end 30 days after delivery"),
///             Self::Ledger(cause) => Error::internal(cause),
///         }
///     }
/// }
/// ```
pub trait Classify {
    /// The error as the dispatcher should treat it.
    fn classify(self) -> Error;
}

impl Classify for Error {
    fn classify(self) -> Error {
        self
    }
}

impl Classify for &str {
    fn classify(self) -> Error {
        Error::rejected(self)
    }
}

impl Classify for Infallible {
    fn classify(self) -> Error {
        match self {}
    }
}

/// Marks another library's error as fit for the model to read.
pub trait OrReject<T> {
    /// Turns the error into an [`Error::rejected`] with the same text.
    fn or_reject(self) -> Result<T, Error>;
}

impl<T, E: fmt::Display> OrReject<T> for Result<T, E> {
    fn or_reject(self) -> Result<T, Error> {
        self.map_err(|error| Error::rejected(error.to_string()))
    }
}
