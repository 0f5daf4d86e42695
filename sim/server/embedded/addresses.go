package embedded

import (
	"errors"
	"net"
	"sync/atomic"

	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/controlplane"
	"k8s.io/kubernetes/pkg/registry/core/service/allocator"
	"k8s.io/kubernetes/pkg/registry/core/service/ipallocator"
	"k8s.io/kubernetes/pkg/registry/core/service/portallocator"
)

// addresses hands out cluster IPs and node ports by the seed of the run.
type addresses struct {
	family  core.IPFamily
	ips     map[core.IPFamily]ipallocator.Interface
	ports   portallocator.Interface
	bitmaps []*seededBitmap
}

func newAddresses(config *controlplane.Extra, run *atomic.Pointer[run]) (*addresses, error) {
	a := &addresses{ips: map[core.IPFamily]ipallocator.Interface{}}
	newBitmap := func(size int, spec string, reserved int) (allocator.Interface, error) {
		bitmap := &seededBitmap{AllocationBitmap: allocator.NewAllocationMap(size, spec), run: run, spec: spec, size: size, reserved: reserved}
		a.bitmaps = append(a.bitmaps, bitmap)
		return bitmap, nil
	}
	for _, cidr := range []net.IPNet{config.SecondaryServiceIPRange, config.ServiceIPRange} {
		if cidr.IP == nil {
			continue
		}
		ips, err := ipallocator.New(&cidr, newBitmap)
		if err != nil {
			return nil, err
		}
		a.family, a.ips[ips.IPFamily()] = ips.IPFamily(), serviceRange{ips}
	}
	var err error
	a.ports, err = portallocator.New(config.ServiceNodePortRange, newBitmap)
	return a, err
}

// keep marks what is taken now as the state that reset restores.
func (a *addresses) keep() {
	for _, bitmap := range a.bitmaps {
		_, bitmap.kept = bitmap.Snapshot()
	}
}

func (a *addresses) reset() (err error) {
	for _, bitmap := range a.bitmaps {
		err = errors.Join(err, bitmap.Restore(bitmap.spec, bitmap.kept))
	}
	return err
}

// serviceRange words its refusal as the stock allocator does, which keeps IPAddress objects.
type serviceRange struct{ *ipallocator.Range }

func (r serviceRange) Allocate(ip net.IP) error {
	err := r.Range.Allocate(ip)
	if _, outside := errors.AsType[*ipallocator.ErrNotInRange](err); outside {
		return ipallocator.ErrMismatchedNetwork
	}
	return err
}

type seededBitmap struct {
	*allocator.AllocationBitmap
	run  *atomic.Pointer[run]
	spec string
	// The first reserved values of size are for users to choose, and are handed out last.
	size, reserved int
	kept           []byte
}

func (b *seededBitmap) AllocateNext() (int, bool, error) {
	dynamic := b.size - b.reserved
	start := int(b.run.Load().draw(b.spec) % uint64(max(dynamic, 1)))
	for i := range b.size {
		offset := i - dynamic
		if i < dynamic {
			offset = b.reserved + (start+i)%dynamic
		}
		if ok, err := b.Allocate(offset); ok || err != nil {
			return offset, ok, err
		}
	}
	return 0, false, nil
}
