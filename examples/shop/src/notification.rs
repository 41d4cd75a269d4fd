//! Messages to the user.

use skills_runtime::{State, skill, skill_type};

use crate::store::Shop;

#[skill_type]
#[serde(tag = "via", rename_all = "snake_case")]
enum Channel {
    Email {
        /// The recipient's address.
        #[schemars(email)]
        address: String,
    },
    Sms {
        /// With the country code, and no spaces.
        #[schemars(pattern(r"^\+\d{7,15}$"))]
        phone: String,
    },
}

/// Send the user a message by email or SMS.
#[skill(
    when = "the user asks to get something in writing",
    not_when = "an answer in this conversation is enough",
    example(
        "Email me that confirmation",
        channel = Channel::Email { address: "name@example.com".into() },
        text = "Your order is cancelled."
    ),
    open_world,
    rate = "2/min"
)]
fn notification_send(
    shop: &State<Shop>,
    /// How to reach the user.
    channel: Channel,
    /// The whole message.
    #[param(min_len = 1, max_len = 500)]
    text: &str,
) {
    let (Channel::Email { address: recipient } | Channel::Sms { phone: recipient }) = channel;
    shop.send(format!("{recipient}: {text}"));
}
