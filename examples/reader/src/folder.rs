//! The one folder. No path leads out of it, or to a name that starts with a dot, such as `.env` or `.git`.

use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};

use cap_std::fs::Dir;
use skills_runtime::{Cancellation, Error};

const MAX_FILE_BYTES: u64 = 4 << 20;

pub struct Folder {
    pub root: PathBuf,
    /// The system resolves each path beneath this, so neither `..` nor a link can leave it.
    dir: Dir,
}

pub fn is_visible(path: &Path) -> bool {
    path.components().all(|step| match step {
        Component::Normal(name) => !name.as_encoded_bytes().starts_with(b"."),
        other => other == Component::CurDir,
    })
}

pub fn out_of_bounds() -> Error {
    Error::invalid("it must be relative to the folder and stay in it, and no part of it may start with a dot")
        .at("path")
}

fn refusal(error: io::Error) -> Error {
    match error.kind() {
        ErrorKind::NotFound
        | ErrorKind::NotADirectory
        | ErrorKind::InvalidInput
        | ErrorKind::InvalidFilename => Error::rejected("there is no such file or folder"),
        ErrorKind::PermissionDenied => Error::rejected("that path may not be read"),
        _ => error.into(),
    }
}

impl Folder {
    pub fn open(root: &Path) -> io::Result<Self> {
        let dir = Dir::open_ambient_dir(root, cap_std::ambient_authority());
        let dir =
            dir.map_err(|error| io::Error::other(format!("cannot open {}: {error}", root.display())))?;
        Ok(Self { root: root.into(), dir })
    }

    /// With its links followed, since one may lead to a hidden file.
    fn resolve(&self, path: &Path) -> Result<PathBuf, Error> {
        let real = is_visible(path).then(|| self.dir.canonicalize(path).map_err(refusal)).transpose()?;
        real.filter(|real| is_visible(real)).ok_or_else(out_of_bounds)
    }

    pub fn text(&self, path: &Path) -> Result<String, Error> {
        let (path, mut bytes) = (self.resolve(path)?, Vec::new());
        // Opening a pipe would wait for ever.
        if !self.dir.metadata(&path).map_err(refusal)?.is_file() {
            return Err("that is not a file".into());
        }
        if self.dir.open(path).map_err(refusal)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64
            > MAX_FILE_BYTES
        {
            return Err("the file is larger than 4 MiB".into());
        }
        let text = String::from_utf8(bytes)
            .ok()
            .filter(|text| !text.contains('\0'))
            .ok_or("the file is not UTF-8 text")?;
        Ok(text.trim_start_matches('\u{FEFF}').into())
    }

    /// What is in a folder, by name: each path, and whether that is a folder itself. Links are not followed.
    pub fn entries(&self, path: &Path) -> Result<Vec<(PathBuf, bool)>, Error> {
        let (path, mut entries) = (self.resolve(path)?, Vec::new());
        if !self.dir.metadata(&path).map_err(refusal)?.is_dir() {
            return Err("that is not a folder".into());
        }
        for entry in self.dir.read_dir(&path).map_err(refusal)? {
            let entry = entry?;
            entries.push((
                path.strip_prefix(".").unwrap_or(&path).join(entry.file_name()),
                entry.file_type()?.is_dir(),
            ));
        }
        entries.retain(|(path, _)| is_visible(path));
        entries.sort();
        Ok(entries)
    }

    /// A file, or every file beneath a folder, one by one, for as long as the call is wanted.
    pub fn walk<'a>(
        &'a self,
        path: &Path,
        stop: &'a Cancellation,
    ) -> Result<impl Iterator<Item = PathBuf> + use<'a>, Error> {
        let path = self.resolve(path)?;
        let mut pending = if self.dir.is_dir(&path) { self.entries(&path)? } else { vec![(path, false)] };
        pending.reverse();
        Ok(std::iter::from_fn(move || {
            loop {
                match pending.pop().filter(|_| !stop.is_cancelled())? {
                    (folder, true) => pending.extend(self.entries(&folder).into_iter().flatten().rev()),
                    (file, false) => return Some(file),
                }
            }
        }))
    }
}
