//! Passwords, and checking them slowly enough that guessing does not pay.

use std::collections::HashMap;
use std::net::IpAddr;

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use unicode_normalization::UnicodeNormalization;

use super::token::Token;
use super::{plain_name, sessions};
use crate::Munin;
use crate::entry::{limits, text};
use crate::error::{Error, Result};
use crate::store::users;
use crate::time::Timestamp;

pub const MIN_PASSWORD_CHARS: usize = 8;
const MAX_PASSWORD_CHARS: usize = 1_024;
const WINDOW_SECONDS: i64 = 15 * 60;

/// One hash at a time, so that a storm of logins takes one core and 19 MB at most.
static HASHING: Semaphore = Semaphore::const_new(1);

async fn run_slow<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let permit = HASHING.acquire().await.map_err(Error::unavailable)?;
    // The permit moves along, since the work goes on when its request is dropped.
    Ok(tokio::task::spawn_blocking(move || (work(), drop(permit)).0).await?)
}

/// Checks that it is long enough, and hashes it with argon2id.
pub(super) async fn hash_password(password: &str) -> Result<String> {
    limits::chars("password", password, MAX_PASSWORD_CHARS)?;
    // Keyboards differ in whether they compose an umlaut.
    let password: String = password.nfc().collect();
    if password.chars().count() < MIN_PASSWORD_CHARS {
        return Err(Error::misuse(
            "password",
            format!("must have at least {MIN_PASSWORD_CHARS} characters."),
        ));
    }
    let hash = run_slow(move || Argon2::default().hash_password(password.as_bytes())).await?;
    Ok(hash.map_err(|cause| Error::unavailable(cause.to_string()))?.to_string())
}

/// Takes as long without a hash as with one, so that time does not tell which names exist.
async fn verify(password: &str, hash: Option<String>) -> Result<bool> {
    let password: String = text::prefix(password, MAX_PASSWORD_CHARS + 1).nfc().collect();
    run_slow(move || match hash.and_then(|hash| PasswordHash::new(&hash).ok()) {
        Some(hash) => Argon2::default().verify_password(password.as_bytes(), &hash).is_ok(),
        None => {
            let _ = std::hint::black_box(Argon2::default().hash_password(password.as_bytes()));
            false
        }
    })
    .await
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The name or the password; which one is not said.
    Wrong,
    Throttled {
        retry_after_seconds: i64,
    },
}

/// Opens a session if the password is right.
pub async fn log_in(
    munin: &Munin,
    throttle: &Throttle,
    address: IpAddr,
    name: &str,
    password: &str,
) -> Result<Result<Token, Refusal>> {
    let name = plain_name("username", name).unwrap_or_default();
    let attempt = Counted::all(&name, address);
    if let Err(retry_after_seconds) = throttle.charge(&attempt, munin.now()) {
        return Ok(Err(Refusal::Throttled { retry_after_seconds }));
    }
    let mut conn = munin.store.read().await?;
    let user = users::by_name(&mut conn, &name).await?;
    let hash = match &user {
        Some(user) => users::password_hash(&mut conn, user.id).await?,
        None => None,
    };
    drop(conn);
    let (true, Some(user)) = (verify(password, hash.clone()).await?, user) else {
        return Ok(Err(Refusal::Wrong));
    };
    let mut tx = munin.store.write().await?;
    // The password may have changed while the old one was being checked.
    if users::password_hash(&mut tx, user.id).await? != hash {
        return Ok(Err(Refusal::Wrong));
    }
    let session = sessions::open(&mut tx, user.id, munin.now()).await?;
    tx.commit().await?;
    throttle.refund(&attempt);
    Ok(Ok(session))
}

/// What failed logins are counted by. Names count whether they exist or not.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Counted {
    NameAtAddress(String, IpAddr),
    Address(IpAddr),
    /// Has the highest limit, so that one stranger cannot lock a person out.
    Name(String),
}

impl Counted {
    fn all(name: &str, address: IpAddr) -> [Self; 3] {
        let address = match address.to_canonical() {
            // One subscriber has a whole /64.
            IpAddr::V6(address) => IpAddr::V6((address.to_bits() >> 64 << 64).into()),
            address => address,
        };
        let name = name.to_lowercase();
        [Self::NameAtAddress(name.clone(), address), Self::Address(address), Self::Name(name)]
    }

    fn limit(&self) -> u32 {
        match self {
            Self::NameAtAddress(..) => 5,
            Self::Address(_) => 30,
            Self::Name(_) => 50,
        }
    }
}

struct Failures {
    count: u32,
    until: Timestamp,
}

/// Recent failed logins, in memory.
#[derive(Default)]
pub struct Throttle(Mutex<HashMap<Counted, Failures>>);

impl Throttle {
    /// Counts the attempt as failed before it is checked, so that parallel guesses gain nothing.
    /// Past a limit, it says how many seconds to wait instead.
    fn charge(&self, attempt: &[Counted], now: Timestamp) -> Result<(), i64> {
        let mut failures = self.0.lock();
        failures.retain(|_, failures| failures.until > now);
        let blocked = |counted: &Counted| {
            failures.get(counted).filter(|so_far| so_far.count >= counted.limit())
        };
        if let Some(until) = attempt.iter().filter_map(blocked).map(|so_far| so_far.until).max() {
            return Err(until.seconds_since(now));
        }
        for counted in attempt {
            let fresh = Failures { count: 0, until: now.plus_seconds(WINDOW_SECONDS) };
            failures.entry(counted.clone()).or_insert(fresh).count += 1;
        }
        Ok(())
    }

    fn refund(&self, attempt: &[Counted]) {
        let mut failures = self.0.lock();
        for counted in attempt {
            match failures.get_mut(counted) {
                Some(so_far)
                    if so_far.count > 1 && !matches!(counted, Counted::NameAtAddress(..)) =>
                {
                    so_far.count -= 1
                }
                _ => drop(failures.remove(counted)),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: Timestamp = Timestamp(0);

    fn attempt(name: &str, host: u8) -> [Counted; 3] {
        Counted::all(name, IpAddr::from([192, 0, 2, host]))
    }

    #[test]
    fn a_stranger_is_stopped_without_locking_the_person_out() {
        let throttle = Throttle::default();
        let allowed =
            (0..100).filter(|_| throttle.charge(&attempt("Admin", 1), NOW).is_ok()).count();
        assert_eq!(allowed, 5);
        assert_eq!(throttle.charge(&attempt("admin", 1), NOW), Err(WINDOW_SECONDS));
        assert_eq!(throttle.charge(&attempt("admin", 2), NOW), Ok(()));
        assert_eq!(throttle.charge(&attempt("admin", 1), NOW.plus_seconds(WINDOW_SECONDS)), Ok(()));
    }

    #[test]
    fn many_names_or_many_addresses_are_stopped_too() {
        let throttle = Throttle::default();
        assert_eq!(
            (0..100)
                .filter(|n| throttle.charge(&attempt(&format!("n{n}"), 0), NOW).is_ok())
                .count(),
            30
        );
        assert_eq!(
            (1..100).filter(|&n| throttle.charge(&attempt("admin", n), NOW).is_ok()).count(),
            50
        );
    }

    #[test]
    fn good_logins_do_not_count() {
        let throttle = Throttle::default();
        for _ in 0..100 {
            assert_eq!(throttle.charge(&attempt("admin", 1), NOW), Ok(()));
            throttle.refund(&attempt("admin", 1));
        }
        assert!(throttle.0.lock().is_empty());
    }
}
