//! Just enough Telnet (RFC 854 and 856) to get clean bytes through a port served as RFC 2217.
//!
//! The port's settings are left as the server has them.

pub(super) const IAC: u8 = 255;
pub(super) const DONT: u8 = 254;
const DO: u8 = 253;
const WONT: u8 = 252;
pub(super) const WILL: u8 = 251;
const SB: u8 = 250;
const SE: u8 = 240;
const BINARY: u8 = 0;
const SUPPRESS_GO_AHEAD: u8 = 3;

/// Asks for eight clean bits both ways.
pub(super) const OPENING: [u8; 6] = [IAC, WILL, BINARY, IAC, DO, BINARY];

#[derive(Debug, Default, Clone, Copy)]
pub(super) enum Telnet {
    #[default]
    Data,
    Command,
    Option(u8),
    Subnegotiation,
    SubnegotiationCommand,
}

impl Telnet {
    /// Gives the byte if it is data, and adds to `replies` if it calls for one.
    pub(super) fn decode(&mut self, byte: u8, replies: &mut Vec<u8>) -> Option<u8> {
        let (next, data) = match (*self, byte) {
            (Self::Data, IAC) => (Self::Command, None),
            (Self::Data, _) | (Self::Command, IAC) => (Self::Data, Some(byte)),
            (Self::Command, WILL..=DONT) => (Self::Option(byte), None),
            (Self::Subnegotiation, IAC) => (Self::SubnegotiationCommand, None),
            (Self::SubnegotiationCommand, SE) => (Self::Data, None),
            (Self::Command, SB) | (Self::Subnegotiation | Self::SubnegotiationCommand, _) => {
                (Self::Subnegotiation, None)
            }
            (Self::Command, _) => (Self::Data, None),
            (Self::Option(verb), option) => {
                replies.extend(reply(verb, option).into_iter().flat_map(|verb| [IAC, verb, option]));
                (Self::Data, None)
            }
        };
        *self = next;
        data
    }
}

fn reply(verb: u8, option: u8) -> Option<u8> {
    match (verb, option) {
        // The opening has said it.
        (_, BINARY) | (WONT | DONT, _) => None,
        (WILL, SUPPRESS_GO_AHEAD) => Some(DO),
        (DO, SUPPRESS_GO_AHEAD) => Some(WILL),
        (WILL, _) => Some(DONT),
        _ => Some(WONT),
    }
}

pub(super) fn escape(bytes: &[u8]) -> Vec<u8> {
    bytes.iter().flat_map(|&byte| std::iter::repeat_n(byte, if byte == IAC { 2 } else { 1 })).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(bytes: &[u8]) -> (Vec<u8>, Vec<u8>) {
        let (mut telnet, mut replies) = (Telnet::default(), Vec::new());
        (bytes.iter().filter_map(|&byte| telnet.decode(byte, &mut replies)).collect(), replies)
    }

    #[test]
    fn every_byte_gets_through() {
        let all: Vec<u8> = (0..=255).chain([255, 255, 13, 0]).collect();
        assert_eq!(decode(&escape(&all)), (all, vec![]));
    }

    #[test]
    fn negotiation_is_answered_and_kept_out_of_the_data() {
        let stream =
            [1, IAC, WILL, 3, IAC, DO, 44, IAC, DO, 0, IAC, SB, 44, IAC, IAC, 7, IAC, SE, IAC, 241, 2];
        assert_eq!(decode(&stream), (vec![1, 2], vec![IAC, DO, 3, IAC, WONT, 44]));
    }
}
