package rig

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Memory is what one process holds, in MB of 10^6 bytes.
type Memory struct {
	Resident  float64
	Private   float64 // mapped by no other process, which counts its program's pages when it runs alone
	Anonymous float64 // backed by no file: what one more copy of the process costs
}

// MemoryOf reads a process's memory from /proc, so it needs Linux.
func MemoryOf(pid int) Memory {
	mb := map[string]float64{}
	for line := range strings.Lines(string(Must(os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))))) {
		var name string
		var kib float64
		if _, err := fmt.Sscan(line, &name, &kib); err == nil {
			mb[name] = kib * 1024 / 1e6
		}
	}
	return Memory{Resident: mb["Rss:"], Private: mb["Private_Clean:"] + mb["Private_Dirty:"], Anonymous: mb["Anonymous:"]}
}

// Descendants returns the command line of each process below pid, by id. Those
// that wait to be reaped have an empty one. It needs Linux.
func Descendants(pid int) map[int]string {
	children := map[int][]int{}
	for _, path := range Must(filepath.Glob("/proc/[0-9]*/stat")) {
		stat, err := os.ReadFile(path)
		if err != nil {
			continue // it has just ended
		}
		afterName := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
		parent := Must(strconv.Atoi(afterName[1]))
		children[parent] = append(children[parent], Must(strconv.Atoi(filepath.Base(filepath.Dir(path)))))
	}
	found := map[int]string{}
	for queue := children[pid]; len(queue) > 0; queue = append(queue[1:], children[queue[0]]...) {
		line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", queue[0]))
		found[queue[0]] = strings.ReplaceAll(string(line), "\x00", " ")
	}
	return found
}
