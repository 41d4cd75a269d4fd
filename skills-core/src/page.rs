use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

// The doc comments of fields are what the model reads, and those of the types are replaced for it.

/// Which part of a list a model asks for. Take it with `#[param(flatten)]`, and return a [`Page`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(description = "Which part of the list to give.")]
pub struct Paging {
    /// How many items to give at most.
    #[schemars(range(min = 1, max = 100))]
    pub limit: usize,
    /// How many items to skip: the `next_offset` of the page before.
    pub offset: usize,
}

/// The first 20.
impl Default for Paging {
    fn default() -> Self {
        Self { limit: 20, offset: 0 }
    }
}

/// A part of a list, which tells the model whether there is more.
///
/// ```
/// use skills_core::{Page, Paging, skill};
///
/// /// List the squares below 1,000.
/// #[skill(read_only)]
/// fn squares(#[param(flatten)] paging: Paging) -> Page<u32> {
///     Page::of((1..32).map(|n| n * n), paging)
/// }
///
/// assert_eq!(squares(Paging::default()).next_offset, Some(20));
/// assert_eq!(squares(Paging { limit: 20, offset: 29 }).items, [900, 961]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(description = "A part of a list.")]
#[non_exhaustive]
pub struct Page<T> {
    // These come first, so that they are still seen when a long page is cut.
    /// The `offset` of the next page. Absent on the last.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<usize>,
    /// How many items the whole list has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub total: Option<usize>,
    /// The items of this page.
    pub items: Vec<T>,
}

impl<T> Page<T> {
    /// The part of a whole list that was asked for. It reads one item past the page.
    pub fn of(all: impl IntoIterator<Item = T>, paging: Paging) -> Self {
        Self::of_rest(all.into_iter().skip(paging.offset), paging)
    }

    /// For items that start at the offset already, as those of a query do. Fetch `limit + 1` of
    /// them: the last only shows that there is more.
    pub fn of_rest(rest: impl IntoIterator<Item = T>, paging: Paging) -> Self {
        let mut rest = rest.into_iter().fuse();
        let items: Vec<_> = rest.by_ref().take(paging.limit).collect();
        Self {
            next_offset: rest.next().map(|_| paging.offset.saturating_add(items.len())),
            total: None,
            items,
        }
    }

    /// Also says how long the whole list is.
    #[must_use]
    pub fn with_total(self, total: usize) -> Self {
        Self { total: Some(total), ..self }
    }
}
