//! A bell as a loopback datagram port, named in a file that its listener holds open.
//!
//! A named pipe would lose a ring whose connection is closed before it is accepted.

use std::fs::{self, File};
use std::io::{self, Write};
use std::net::{Ipv4Addr, UdpSocket};
use std::os::windows::fs::OpenOptionsExt;
use std::path::Path;

const FILE_SHARE_READ: u32 = 1;
const FILE_FLAG_DELETE_ON_CLOSE: u32 = 0x0400_0000;
const ERROR_SHARING_VIOLATION: i32 = 32;

pub struct Wire {
    // Dropped first, so that no ring goes to a port that we have given up.
    _marker: File,
    socket: UdpSocket,
}

impl Wire {
    pub fn create(path: &Path) -> io::Result<Self> {
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
        let mut options = File::options();
        // The process may end before the thread that holds the file has removed it.
        options.write(true).create_new(true).share_mode(FILE_SHARE_READ).custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
        let mut marker = options.open(path)?;
        marker.write_all(socket.local_addr()?.port().to_string().as_bytes())?;
        Ok(Self { _marker: marker, socket })
    }

    pub fn wait(&mut self) -> io::Result<()> {
        // Room for any datagram: Windows makes an error of one that is cut.
        self.socket.recv(&mut [0; 1 << 16]).map(drop)
    }
}

/// A listener whose port is not written yet has still to look at the room.
pub fn ring(path: &Path) {
    let port = is_up(path).then(|| fs::read_to_string(path).ok()?.parse::<u16>().ok()).flatten();
    if let Some(port) = port {
        UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))
            .and_then(|socket| socket.send_to(b".", (Ipv4Addr::LOCALHOST, port)))
            .ok();
    }
}

/// Only a dead listener's file can be removed.
pub fn is_up(path: &Path) -> bool {
    fs::remove_file(path).is_err_and(|error| error.raw_os_error() == Some(ERROR_SHARING_VIOLATION))
}
