//! Selection among the skills that one caller may use.

use std::sync::Arc;

use skills_core::Caller;

use super::Catalog;
use crate::dispatch::admit;
use crate::dispatch::wait::Wait;
use crate::registry::{offers, prepare_all};
use crate::{Dialect, Dispatcher, Manifest, Report, Search, Selection, Selector, ToolList};

impl Catalog {
    /// Built on first use. A skill with an invalid schema is left out.
    fn selector(&self) -> &Arc<Selector> {
        self.selector.get_or_init(|| {
            prepare_all(self.registry.skills());
            let sound: Vec<_> =
                self.registry.skills().iter().filter(|skill| skill.prepared().is_ok()).cloned().collect();
            let specs = offers(&sound, &self.registry).into_iter().flatten().map(|offer| offer.spec);
            Arc::new(Selector::new(&Manifest::new(specs.collect())))
        })
    }
}

impl Dispatcher {
    /// The skills to offer this caller for a message: the `top` best and their companions, or all if
    /// it has at most 20. Give them to [`Dispatcher::tools_of`].
    pub async fn select(&self, caller: &Caller, message: &str, top: usize) -> Selection {
        let catalog = self.definitions();
        let mut search = self.search(&catalog, caller, message);
        if search.all_if_few().is_none() {
            self.consult(&mut search).await;
        }
        search.offered(top)
    }

    /// The index behind [`Dispatcher::select`]. It is for the host: it has every skill, whoever may use it.
    pub fn selector(&self) -> Arc<Selector> {
        Arc::clone(self.definitions().selector())
    }

    /// Only those that match, however few there are in all.
    pub(in crate::dispatch) async fn matching(&self, caller: &Caller, message: &str) -> Selection {
        let catalog = self.definitions();
        let mut search = self.search(&catalog, caller, message);
        self.consult(&mut search).await;
        search.best(Selector::TOP)
    }

    /// [`Dispatcher::tools`] with only the named skills. If that leaves any out, `find_skills` is
    /// added. A name that the caller may not use is passed over.
    ///
    /// # Errors
    /// As for [`Dispatcher::tools`].
    pub fn tools_of<'a>(
        &self,
        caller: &Caller,
        names: impl IntoIterator<Item = &'a str>,
        dialect: impl Into<Dialect>,
    ) -> Result<ToolList, Report> {
        let (names, mut skills): (foldhash::HashSet<_>, _) =
            (names.into_iter().collect(), self.offered(caller));
        let count = skills.len();
        skills.retain(|skill| names.contains(skill.name.as_str()));
        let is_partial = skills.len() < count;
        self.shared.lists.get(self, caller, skills, is_partial, dialect.into())
    }

    fn search<'a>(&'a self, catalog: &'a Arc<Catalog>, caller: &'a Caller, message: &'a str) -> Search<'a> {
        let may_use =
            |name: &str| self.find(caller, name).is_some_and(|skill| admit::has_scopes(&skill, caller));
        catalog.selector().search(message).among(may_use)
    }

    async fn consult(&self, search: &mut Search<'_>) {
        let Some(similarity) = &self.shared.similarity else { return };
        let consulted =
            Wait::up_to(self.shared.defaults.patience()).consult(search.consult(&**similarity)).await;
        if let Err(cause) = consulted.and_then(|consulted| consulted.map_err(|error| error.to_string())) {
            tracing::warn!(
                cause,
                "skills are selected by words alone, since the comparison of meanings failed"
            );
        }
    }
}
