//! Bounds the open connections. Without that, idle ones could use up the file descriptors, and
//! leave none for new clients, the database or the index.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

const MOST_SEATS: u64 = 10_000;
/// File descriptors that are kept for everything else.
const RESERVE: u64 = 256;

/// When all are taken, a newcomer gets the seat of the connection that has asked nothing for longest.
pub struct Seats {
    capacity: usize,
    turns: Mutex<Turns>,
}

#[derive(Default)]
struct Turns {
    last: u64,
    /// What ends each connection, by the turn of its latest request.
    taken: BTreeMap<u64, CancellationToken>,
}

impl Turns {
    fn append(&mut self, lost: CancellationToken) -> u64 {
        self.last += 1;
        self.taken.insert(self.last, lost);
        self.last
    }
}

impl Seats {
    pub fn new(capacity: usize) -> Arc<Self> {
        Arc::new(Self { capacity, turns: Mutex::default() })
    }

    /// As many as the system allows. It raises the process's soft limit, which is often 1,024.
    pub fn available() -> Arc<Self> {
        let wanted = MOST_SEATS + RESERVE;
        let files = rlimit::increase_nofile_limit(wanted).map_or(1_024, |files| files.min(wanted));
        Self::new(files.saturating_sub(RESERVE).max(files / 2) as usize)
    }

    pub fn take(self: &Arc<Self>) -> Seat {
        let mut turns = self.turns.lock();
        if turns.taken.len() >= self.capacity
            && let Some((_, quietest)) = turns.taken.pop_first()
        {
            quietest.cancel();
        }
        let lost = CancellationToken::new();
        Seat { seats: Arc::clone(self), turn: turns.append(lost.clone()).into(), lost }
    }
}

pub struct Seat {
    seats: Arc<Seats>,
    /// Changes only under the lock.
    turn: AtomicU64,
    pub lost: CancellationToken,
}

impl Seat {
    pub fn note_request(&self) {
        let mut turns = self.seats.turns.lock();
        if let Some(lost) = turns.taken.remove(&self.turn.load(Ordering::Relaxed)) {
            self.turn.store(turns.append(lost), Ordering::Relaxed);
        }
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.seats.turns.lock().taken.remove(self.turn.get_mut());
    }
}
