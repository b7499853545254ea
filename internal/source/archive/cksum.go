package archive

// cksum is the CRC of POSIX cksum, which hash/crc32 cannot compute: its bits run the other way.
type cksum struct {
	table  [256]uint32
	crc    uint32
	length uint64
}

func newCksum() *cksum {
	c := new(cksum)
	for i := range c.table {
		entry := uint32(i) << 24
		for range 8 {
			entry = entry<<1 ^ 0x04c11db7*(entry>>31)
		}
		c.table[i] = entry
	}
	return c
}

func (c *cksum) step(crc uint32, b byte) uint32 { return crc<<8 ^ c.table[byte(crc>>24)^b] }

func (c *cksum) Write(p []byte) (int, error) {
	for _, b := range p {
		c.crc = c.step(c.crc, b)
	}
	c.length += uint64(len(p))
	return len(p), nil
}

func (c *cksum) sum() uint32 {
	crc := c.crc
	for n := c.length; n > 0; n >>= 8 {
		crc = c.step(crc, byte(n))
	}
	return ^crc
}
