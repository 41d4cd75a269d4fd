use std::any::{Any, TypeId};
use std::ops::Deref;
use std::sync::Arc;

/// A value that the host gave to the dispatcher, such as a connection pool.
///
/// A parameter of this type is found by `T` and appears in no schema. To call a skill directly,
/// as a test does, make one with [`State::new`].
///
/// ```
/// use skills_core::{State, skill};
///
/// struct Greeting {
///     word: &'static str,
/// }
///
/// /// Greet someone.
/// #[skill]
/// fn greet(greeting: State<Greeting>, name: &str) -> String {
///     format!("{}, {name}", greeting.word)
/// }
///
/// assert_eq!(greet(State::new(Greeting { word: "Hello" }), "world"), "Hello, world");
/// ```
#[derive(Debug, Default)]
pub struct State<T>(Arc<T>);

impl<T> State<T> {
    /// Wraps a value.
    pub fn new(value: T) -> Self {
        Self(Arc::new(value))
    }
}

impl<T> Clone for State<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> Deref for State<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// One value of each type. Programs have few, so a scan beats a hash.
#[doc(hidden)]
#[derive(Clone, Default)]
pub struct States(Vec<(TypeId, Arc<dyn Any + Send + Sync>)>);

#[doc(hidden)]
impl States {
    /// Adds the value unless one of its type is there.
    pub fn insert<T: Send + Sync + 'static>(&mut self, value: Arc<T>) {
        if !self.contains(TypeId::of::<T>()) {
            self.0.push((TypeId::of::<T>(), value));
        }
    }

    pub fn contains(&self, id: TypeId) -> bool {
        self.0.iter().any(|(held, _)| *held == id)
    }

    pub(crate) fn get<T: Send + Sync + 'static>(&self) -> Option<State<T>> {
        let (_, value) = self.0.iter().find(|(held, _)| *held == TypeId::of::<T>())?;
        Arc::clone(value).downcast().ok().map(State)
    }
}
