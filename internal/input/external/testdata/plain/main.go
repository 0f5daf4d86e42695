// Plain is a controller of Beacons on client-go alone. It never stops asking for another turn.
package main

import (
	"context"
	"log"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

type controller struct{ queue workqueue.Interface }

func main() {
	config, err := rest.InClusterConfig()
	if err != nil {
		log.Fatal(err)
	}
	c := controller{workqueue.New()}
	beacons := dynamic.NewForConfigOrDie(config).Resource(schema.GroupVersionResource{Group: "example.com", Version: "v1", Resource: "beacons"})
	_, informer := cache.NewInformer(&cache.ListWatch{
		ListFunc:  func(o metav1.ListOptions) (runtime.Object, error) { return beacons.List(context.Background(), o) },
		WatchFunc: func(o metav1.ListOptions) (watch.Interface, error) { return beacons.Watch(context.Background(), o) },
	}, &unstructured.Unstructured{}, 0, cache.ResourceEventHandlerFuncs{AddFunc: func(object interface{}) {
		key, _ := cache.MetaNamespaceKeyFunc(object)
		c.queue.Add(key)
	}})
	go informer.Run(nil)
	c.work()
}

func (c controller) work() {
	for {
		key, _ := c.queue.Get()
		c.queue.Add(key)
		c.queue.Done(key)
	}
}
