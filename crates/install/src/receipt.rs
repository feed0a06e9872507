//! The record of all that is installed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use quiethand_table::Failure;
use serde::{Deserialize, Serialize};

use crate::registration::Registration;
use crate::transaction::{self, Change};
use crate::{Client, Result, Setup};

const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
pub struct Receipt {
    version: u32,
    pub clients: BTreeMap<Client, Registration>,
    /// The hook folders of the repositories that have the git guard.
    pub guards: BTreeSet<PathBuf>,
    /// Those that we created.
    pub folders: BTreeSet<PathBuf>,
    #[serde(skip)]
    as_read: Option<Vec<u8>>,
}

impl Receipt {
    pub fn read(setup: &Setup) -> Result<Self> {
        let path = Self::path(setup);
        let Some(bytes) = transaction::read(&path)? else { return Ok(Self { version: VERSION, ..Self::default() }) };
        let receipt = serde_json::from_slice::<Self>(&bytes).ok().filter(|receipt| receipt.version == VERSION);
        receipt.map(|receipt| Self { as_read: Some(bytes), ..receipt }).ok_or_else(|| {
            let advice = "use that version, or delete the file and run `quiethand install`";
            Failure::failed(
                "invalid_file",
                format!("{} is damaged, or from a later quiethand; {advice}", path.display()),
            )
        })
    }

    pub fn is_empty(&self) -> bool {
        self.clients.is_empty() && self.guards.is_empty()
    }

    pub fn change(&self, setup: &Setup) -> Result<Change> {
        let bytes = (!self.is_empty()).then(|| serde_json::to_vec(self)).transpose();
        let bytes = bytes.map_err(|cause| Failure::failed("file", format!("cannot record the changes: {cause}")))?;
        Ok(Change::record(&Self::path(setup), self.as_read.clone(), bytes))
    }

    fn path(setup: &Setup) -> PathBuf {
        setup.own_folder().join("receipt.json")
    }
}
