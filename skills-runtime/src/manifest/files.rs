//! Output files, which are replaced whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

pub(super) fn replace(path: &Path, text: &str) -> io::Result<()> {
    // Through a link, the file that it leads to is replaced.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let existing = fs::metadata(&path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        // A device or a pipe cannot be renamed over, and a folder gives its own error.
        return fs::write(path, text);
    }
    if existing.is_some() && fs::read(&path).is_ok_and(|held| held == text.as_bytes()) {
        return Ok(());
    }
    fs::create_dir_all(path.parent().unwrap_or(&path))?;
    let draft = path.with_file_name(format!(".skills-{}.tmp", crate::__shared::random_id::<8>()));
    let written = File::create_new(&draft).and_then(|mut file| {
        existing.as_ref().map_or(Ok(()), |existing| file.set_permissions(existing.permissions()))?;
        file.write_all(text.as_bytes())?;
        // A flush is slow, and only an earlier file could be lost without it.
        if existing.is_some() {
            file.sync_data()?;
        }
        fs::rename(&draft, path)
    });
    written.inspect_err(|_| drop(fs::remove_file(draft)))
}
