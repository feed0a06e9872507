//! The folders that state is kept in.

/// `uninstall --purge` deletes each.
#[derive(Clone, Copy, Debug, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum State {
    Captures,
    Journal,
    Locks,
    PrivateDisplay,
    Relay,
    Routines,
    Sessions,
}
