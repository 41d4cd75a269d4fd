//! Points and coupons. This library only declares skills, so `skills-core` is all that it needs.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use skills_core::{Caller, Classify, Error, skill, skill_type, skills};

const POINTS_PER_EURO: u32 = 100;

/// Every member's account.
pub struct Loyalty(Mutex<HashMap<String, Account>>);

struct Account {
    points: u32,
    coupons: Vec<Coupon>,
}

/// Money off a later order.
#[skill_type]
#[derive(Clone)]
pub struct Coupon {
    code: String,
    euros_off: u32,
}

/// A member's points.
#[skill_type]
pub struct Balance {
    points: u32,
    worth_euros: u32,
}

/// Why a loyalty call failed.
pub enum LoyaltyError {
    /// The user has no account.
    NotAMember,
    /// The account holds only this many points.
    TooFewPoints(u32),
    /// The host forgot to say who the user is.
    NoUser,
}

impl Classify for LoyaltyError {
    fn classify(self) -> Error {
        match self {
            Self::NotAMember => Error::rejected("the user is not a member of the loyalty programme"),
            Self::TooFewPoints(held) => Error::rejected(format!("the user has only {held} points")),
            Self::NoUser => Error::internal("the caller has no user id"),
        }
    }
}

#[skills]
impl Loyalty {
    /// One member, `u-1`, with points and a coupon.
    pub fn sample() -> Self {
        let account =
            Account { points: 1_250, coupons: vec![Coupon { code: "WELCOME5".into(), euros_off: 5 }] };
        Self(Mutex::new([("u-1".into(), account)].into()))
    }

    /// Get the user's loyalty points and what they are worth.
    #[skill(
        when = "the user asks how many points they have",
        not_when = "the user wants to spend points",
        example("What is my points balance?"),
        read_only,
        inline
    )]
    pub fn points_balance(&self, caller: &Caller) -> Result<Balance, LoyaltyError> {
        self.with_account(caller, |account| {
            Ok(Balance { points: account.points, worth_euros: account.points / POINTS_PER_EURO })
        })
    }

    /// Exchange loyalty points for a coupon, at 100 points to the euro.
    ///
    /// # Returns
    /// The new coupon.
    #[skill(
        when = "the user wants to spend or redeem points",
        not_when = "the user only asks what their points are worth",
        example("Redeem my points for 10 euros off", euros = 10),
        requires(Self::points_balance),
        inline
    )]
    pub fn points_redeem(
        &self,
        caller: &Caller,
        /// The coupon's value.
        #[param(min = 1, max = 50)]
        euros: u32,
    ) -> Result<Coupon, LoyaltyError> {
        self.with_account(caller, |account| {
            account.points = account
                .points
                .checked_sub(euros * POINTS_PER_EURO)
                .ok_or(LoyaltyError::TooFewPoints(account.points))?;
            let coupon = Coupon { code: format!("POINTS{}", account.coupons.len() + 1), euros_off: euros };
            account.coupons.push(coupon.clone());
            Ok(coupon)
        })
    }

    /// List the coupons that the user holds.
    #[skill(
        when = "the user asks which coupons or vouchers they have",
        not_when = "the user names one code and asks whether it works",
        example("Do I have any vouchers?"),
        keywords("discount"),
        read_only,
        inline
    )]
    pub fn coupon_list(
        &self,
        caller: &Caller,
        /// How many at most.
        #[param(min = 1, max = 50, default = 20)]
        limit: usize,
    ) -> Result<Vec<Coupon>, LoyaltyError> {
        self.with_account(caller, |account| Ok(account.coupons.iter().take(limit).cloned().collect()))
    }

    /// Check whether a coupon code is valid for the user.
    #[skill(
        when = "the user names a code and asks whether it works",
        not_when = "the user does not know their codes",
        example("Is the code WELCOME5 still valid?", code = "WELCOME5"),
        prefer_over(Self::coupon_list, when = "the code is known"),
        read_only,
        inline
    )]
    pub fn coupon_check(
        &self,
        caller: &Caller,
        /// The code, in any letter case.
        #[param(min_len = 4, max_len = 20)]
        code: &str,
    ) -> Result<String, LoyaltyError> {
        self.with_account(caller, |account| {
            Ok(match account.coupons.iter().find(|coupon| coupon.code.eq_ignore_ascii_case(code)) {
                Some(coupon) => format!("Valid: {} euros off.", coupon.euros_off),
                None => "The user holds no such coupon.".into(),
            })
        })
    }

    fn with_account<T>(
        &self,
        caller: &Caller,
        act: impl FnOnce(&mut Account) -> Result<T, LoyaltyError>,
    ) -> Result<T, LoyaltyError> {
        let user = caller.user_id().ok_or(LoyaltyError::NoUser)?;
        act(self.accounts().get_mut(user).ok_or(LoyaltyError::NotAMember)?)
    }

    fn accounts(&self) -> MutexGuard<'_, HashMap<String, Account>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
