//! Memory in another process, for the messages whose pointers Windows does not carry across.

use std::cell::Cell;

use quiethand_model::{Deadline, ErrorKind, Result};
use windows::Win32::System::Diagnostics::Debug::{ReadProcessMemory, WriteProcessMemory};
use windows::Win32::System::Memory::{
    MEM_COMMIT, MEM_RELEASE, MEM_RESERVE, PAGE_READWRITE, VirtualAllocEx, VirtualFreeEx,
};
use windows::Win32::System::Threading::{PROCESS_VM_OPERATION, PROCESS_VM_READ, PROCESS_VM_WRITE};

use super::record::{CAPACITY, Field, Layout};
use super::{Hwnd, Process};
use crate::error::{self, Attempt};

/// Messages that share one write and one read.
const SLOTS: usize = 128;
const RECORD_BYTES: usize = 128;
const TEXT_BYTES: usize = CAPACITY * 2;
/// Room for the longest text that a message with no length parameter can write: 65,535 units.
const SPARE_BYTES: usize = 0x2_0000;

/// The parameters of one message. With no fields, `lparam` points to the text buffer itself.
pub struct Argument {
    pub wparam: usize,
    pub fields: Vec<Field>,
    /// What the text buffer holds at first.
    pub text: String,
}

pub struct Reply {
    pub result: isize,
    /// The fields as the control left them.
    pub fields: Vec<u64>,
    pub text: String,
    pub truncated: bool,
}

pub struct Remote {
    process: Process,
    layout: Layout,
    address: usize,
    /// A message that timed out, or whose window closed in its handler, may still read or write here. The memory is
    /// then neither used again nor freed.
    abandoned: Cell<bool>,
}

impl Remote {
    pub fn allocate(pid: u32) -> Result<Self> {
        let process = Process::open(pid, PROCESS_VM_OPERATION | PROCESS_VM_READ | PROCESS_VM_WRITE)?;
        let layout = Layout(if process.is_32_bit()? { 4 } else { 8 });
        let size = SLOTS * (RECORD_BYTES + TEXT_BYTES) + SPARE_BYTES;
        // SAFETY: takes no pointers into this process.
        match unsafe { VirtualAllocEx(process.raw(), None, size, MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE) } as usize {
            0 => Err(error::last("reserve memory in the application")),
            address => Ok(Self { process, layout, address, abandoned: Cell::new(false) }),
        }
    }

    pub fn is_abandoned(&self) -> bool {
        self.abandoned.get()
    }

    /// Sends `message` once for each argument.
    pub fn exchange(&self, to: Hwnd, message: u32, arguments: &[Argument], deadline: Deadline) -> Result<Vec<Reply>> {
        let mut replies = Vec::with_capacity(arguments.len());
        for batch in arguments.chunks(SLOTS) {
            replies.extend(self.exchange_batch(to, message, batch, deadline)?);
        }
        Ok(replies)
    }

    /// Sends a message that fills one number through each of its parameters.
    pub fn ask_for_pair(&self, to: Hwnd, message: u32, deadline: Deadline) -> Result<[i32; 2]> {
        self.write(&[0; 8])?;
        self.send(to, message, self.address, self.address + 4, deadline)?;
        let mut pair = [[0; 4]; 2];
        self.read(self.address, pair.as_flattened_mut())?;
        Ok(pair.map(i32::from_le_bytes))
    }

    fn send(&self, to: Hwnd, message: u32, wparam: usize, address: usize, deadline: Deadline) -> Result<isize> {
        if deadline.has_passed() {
            return Err(error::not_responding());
        }
        to.send(message, wparam, address as isize, deadline)
            .inspect_err(|error| self.abandoned.set(error.kind != ErrorKind::Denied))
    }

    fn exchange_batch(&self, to: Hwnd, message: u32, batch: &[Argument], deadline: Deadline) -> Result<Vec<Reply>> {
        let record_at = |slot: usize| slot * RECORD_BYTES;
        let text_at = |slot: usize| record_at(batch.len()) + slot * TEXT_BYTES;
        let mut memory = vec![0; text_at(batch.len())];
        for (slot, argument) in batch.iter().enumerate() {
            self.layout.write(&argument.fields, (self.address + text_at(slot)) as u64, &mut memory[record_at(slot)..]);
            let text = argument.text.encode_utf16().take(CAPACITY - 1).flat_map(u16::to_le_bytes);
            memory[text_at(slot)..].iter_mut().zip(text).for_each(|(place, byte)| *place = byte);
        }
        // Each access stops the application for a moment, and a structure that is only filled in needs no write.
        let is_blank = |Argument { fields, .. }: &Argument| {
            !fields.is_empty() && fields.iter().all(|field| matches!(field, Field::Int(0)))
        };
        if !batch.iter().all(is_blank) {
            self.write(&memory)?;
        }
        let send = |(slot, argument): (usize, &Argument)| {
            let offset = if argument.fields.is_empty() { text_at(slot) } else { record_at(slot) };
            self.send(to, message, argument.wparam, self.address + offset, deadline)
        };
        let results = batch.iter().enumerate().map(send).collect::<Result<Vec<_>>>()?;
        self.read(self.address, &mut memory)?;

        let reply = |(slot, (argument, result)): (usize, (&Argument, isize))| {
            let fields = self.layout.read(&argument.fields, &memory[record_at(slot)..]);
            let pointer = argument.fields.iter().position(|field| matches!(field, Field::Text));
            let text = match pointer.map(|index| fields[index] as usize) {
                Some(0) => String::new(),
                // The control's own copy lasts only until its next message.
                Some(moved) if moved != self.address + text_at(slot) && batch.len() > 1 => {
                    return Ok(self.exchange_batch(to, message, std::slice::from_ref(argument), deadline)?.remove(0));
                }
                Some(moved) if moved != self.address + text_at(slot) => self.text_at(moved),
                _ => decode(&memory[text_at(slot)..text_at(slot + 1)]),
            };
            Ok(Reply { result, fields, truncated: text.encode_utf16().count() >= CAPACITY - 1, text })
        };
        batch.iter().zip(results).enumerate().map(reply).collect()
    }

    /// A control may point to its own copy of a text instead of filling our buffer.
    fn text_at(&self, address: usize) -> String {
        const PAGE: usize = 4096;
        let mut bytes = [0; TEXT_BYTES];
        // The next page need not exist.
        let (near, far) = bytes.split_at_mut((PAGE - address % PAGE).min(TEXT_BYTES));
        if self.read(address, near).is_ok() && !far.is_empty() {
            self.read(address + near.len(), far).ok();
        }
        decode(&bytes)
    }

    fn write(&self, bytes: &[u8]) -> Result<()> {
        // SAFETY: the call is given the length of `bytes`, which fit the allocation.
        unsafe { WriteProcessMemory(self.process.raw(), self.address as _, bytes.as_ptr().cast(), bytes.len(), None) }
            .trying_to("pass a request to the control")
    }

    fn read(&self, address: usize, bytes: &mut [u8]) -> Result<()> {
        // SAFETY: the call is given the length of `bytes`, and checks the other address itself.
        unsafe { ReadProcessMemory(self.process.raw(), address as _, bytes.as_mut_ptr().cast(), bytes.len(), None) }
            .trying_to("read the control's answer")
    }
}

fn decode(bytes: &[u8]) -> String {
    let units: Vec<_> =
        bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).take_while(|&unit| unit != 0).collect();
    String::from_utf16_lossy(&units)
}

impl Drop for Remote {
    fn drop(&mut self) {
        if !self.abandoned.get() {
            // SAFETY: the allocation is ours, and every message that pointed to it was answered.
            let _ = unsafe { VirtualFreeEx(self.process.raw(), self.address as _, 0, MEM_RELEASE) };
        }
    }
}
