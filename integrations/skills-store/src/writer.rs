//! Group commit: whatever arrives during one commit goes into the next.

use std::io;

use sqlx::any::AnyRow;
use sqlx::{AnyConnection, Connection};
use tokio::sync::{mpsc, oneshot};

use crate::connect::{Engine, Target, in_time};
use crate::records::{self, RecordRow};
use crate::statement::Statement;

const MAX_BATCH: usize = 1024;

type Reply = oneshot::Sender<io::Result<Vec<AnyRow>>>;

enum Write {
    Record(RecordRow),
    Other(Statement),
}

/// The queue has no bound of its own: each entry is a caller that waits.
pub(crate) struct Writer(mpsc::UnboundedSender<(Write, Reply)>);

impl Writer {
    pub fn new(target: Target, connection: AnyConnection) -> Self {
        let (sender, queue) = mpsc::unbounded_channel();
        tokio::spawn(serve(target, Some(connection), queue));
        Self(sender)
    }

    pub async fn record(&self, row: RecordRow) -> io::Result<()> {
        self.ask(Write::Record(row)).await.map(drop)
    }

    pub async fn run(&self, statement: Statement) -> io::Result<Vec<AnyRow>> {
        self.ask(Write::Other(statement)).await
    }

    async fn ask(&self, write: Write) -> io::Result<Vec<AnyRow>> {
        let (reply, replied) = oneshot::channel();
        drop(self.0.send((write, reply)));
        replied.await.map_err(|_| io::Error::other("the runtime that opened the database has ended"))?
    }
}

async fn serve(
    target: Target,
    mut connection: Option<AnyConnection>,
    mut queue: mpsc::UnboundedReceiver<(Write, Reply)>,
) {
    let mut batch = Vec::new();
    while queue.recv_many(&mut batch, MAX_BATCH).await > 0 {
        let (mut rows, mut statements, mut recorded, mut replies) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (write, reply) in batch.drain(..) {
            match write {
                Write::Record(row) => (rows.push(row), recorded.push(reply)),
                Write::Other(statement) => (statements.push(statement), replies.push(reply)),
            };
        }
        // Records come last, and give no rows.
        replies.append(&mut recorded);
        statements.extend(records::inserts(target.engine, rows));
        match in_time(commit_afresh(&target, &mut connection, &statements)).await {
            Ok(results) => {
                let mut results = results.into_iter();
                for reply in replies {
                    drop(reply.send(Ok(results.next().unwrap_or_default())));
                }
            }
            Err(error) => {
                // Those who came meanwhile would only wait as long again.
                let waiting = std::iter::from_fn(|| queue.try_recv().ok()).map(|(_, reply)| reply);
                let failed: Vec<_> = replies.into_iter().chain(waiting).collect();
                for reply in failed {
                    drop(reply.send(Err(io::Error::new(error.kind(), error.to_string()))));
                }
            }
        }
    }
    if let Some(connection) = connection {
        drop(connection.close().await);
    }
}

/// A connection is kept only after a success.
async fn commit_afresh(
    target: &Target,
    kept: &mut Option<AnyConnection>,
    statements: &[Statement],
) -> sqlx::Result<Vec<Vec<AnyRow>>> {
    if let Some(mut connection) = kept.take() {
        match commit(target.engine, &mut connection, statements).await {
            Ok(results) => {
                *kept = Some(connection);
                return Ok(results);
            }
            // The server may have restarted since. All that it gets here are records, which can be written twice.
            Err(_) if target.engine == Engine::Postgres => {}
            Err(error) => return Err(error),
        }
    }
    let mut connection = target.connection().await?;
    let results = commit(target.engine, &mut connection, statements).await?;
    *kept = Some(connection);
    Ok(results)
}

async fn commit(
    engine: Engine,
    connection: &mut AnyConnection,
    statements: &[Statement],
) -> sqlx::Result<Vec<Vec<AnyRow>>> {
    if let [statement] = statements {
        return Ok(vec![statement.run(connection).await?]);
    }
    let mut transaction =
        connection.begin_with(if engine == Engine::Sqlite { "BEGIN IMMEDIATE" } else { "BEGIN" }).await?;
    let mut results = Vec::with_capacity(statements.len());
    for statement in statements {
        results.push(statement.run(&mut *transaction).await?);
    }
    transaction.commit().await.map(|()| results)
}
