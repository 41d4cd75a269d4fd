//! Skills for the folder's history. Git is shown only paths that the file skills would show.

use std::path::Path;
use std::process::Stdio;

use skills_runtime::{Error, Page, Paging, State, skill, skill_type};
use tokio::io::AsyncReadExt;

use crate::folder::{Folder, is_visible, out_of_bounds};

const MAX_OUTPUT_BYTES: u64 = 1 << 20;
const MAX_PATH_BYTES: usize = 4096;

/// Runs git on one path. A repository's settings can name programs to run, and those are turned off.
async fn git(folder: &Folder, words: &[&str], path: &Path) -> Result<String, Error> {
    if !is_visible(path) {
        return Err(out_of_bounds());
    }
    if path.as_os_str().len() > MAX_PATH_BYTES || path.as_os_str().as_encoded_bytes().contains(&0) {
        return Err("there is no such file or folder".into());
    }
    let mut command = tokio::process::Command::new("git");
    // A partial clone would fetch what it lacks, by a program that its settings name.
    command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
    command.current_dir(&folder.root).args([
        "-c",
        "core.quotePath=false",
        "log",
        "--no-show-signature",
        "--no-notes",
    ]);
    command
        .args(["--no-ext-diff", "--no-textconv", "--no-color", "--no-renames", "--relative"])
        .args(words)
        .arg("--");
    command
        .arg(format!(":(literal){}", path.display()))
        .args([":(exclude,glob)**/.*", ":(exclude,glob)**/.*/**"]);
    // A read-only skill is dropped when it times out.
    let mut child = command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .kill_on_drop(true)
        .spawn()?;
    let (stdout, mut bytes) =
        (child.stdout.take().ok_or_else(|| Error::internal("git has no pipe"))?, Vec::new());
    if stdout.take(MAX_OUTPUT_BYTES + 1).read_to_end(&mut bytes).await? as u64 > MAX_OUTPUT_BYTES {
        return Err("that is over 1 MiB; ask for one path".into());
    }
    if !child.wait().await?.success() {
        return Err("there is no such commit, or the folder is in no repository".into());
    }
    Ok(String::from_utf8_lossy(&bytes).into())
}

#[skill_type]
struct Commit {
    id: String,
    day: String,
    author: String,
    subject: String,
}

/// List the commits that changed a file or folder, the newest first.
#[skill(
    when = "the user asks who changed something, or when",
    not_when = "the user wants a file's present text",
    example("Who last touched the README?", path = "README.md"),
    read_only
)]
async fn git_log(
    folder: State<Folder>,
    /// The file or folder, which need not exist any more.
    #[param(default = ".")]
    path: &Path,
    #[param(flatten)] paging: Paging,
) -> Result<Page<Commit>, Error> {
    let [skip, count] = [format!("--skip={}", paging.offset), format!("--max-count={}", paging.limit + 1)];
    let log = git(&folder, &["--format=%h%x00%as%x00%an%x00%s", &skip, &count], path).await?;
    let commits = log.lines().filter_map(|line| {
        let [id, day, author, subject] =
            line.split('\0').map(String::from).collect::<Vec<_>>().try_into().ok()?;
        Some(Commit { id, day, author, subject })
    });
    Ok(Page::of_rest(commits, paging))
}

/// Show one commit's message, and what it changed.
#[skill(
    when = "the user asks what a commit did, or why",
    not_when = "you have no commit's id yet",
    example("What did 4f2a9c1 do?", commit = "4f2a9c1"),
    requires(git_log),
    max_output = 20_000,
    read_only
)]
async fn git_show(
    folder: State<Folder>,
    /// The commit's id.
    #[param(pattern = "^[0-9a-f]{7,64}$", source = "`git_log`")]
    commit: &str,
    /// Only the changes to this file or folder.
    #[param(default = ".")]
    path: &Path,
) -> Result<String, Error> {
    // The id of a file's content is no commit, and must not be shown.
    let revision = format!("{commit}^{{commit}}");
    let shown = git(
        &folder,
        &[
            "--no-walk",
            "--patch",
            "--submodule=short",
            "--diff-merges=first-parent",
            "--format=%h %as %an%n%n%B",
            &revision,
        ],
        path,
    )
    .await?;
    if shown.is_empty() { Err("that commit changed nothing here".into()) } else { Ok(shown) }
}
