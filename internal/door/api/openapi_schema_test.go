package api

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"effort/internal/router/level"
	"effort/internal/router/policy"
)

type object = map[string]any

// schemas turns Go types into JSON Schema, with the comments and constants of their source.
type schemas struct {
	t     *testing.T
	named object
	// comments is keyed by "package.Type" and "package.Type.Field", and constants by the first.
	comments  map[string]string
	constants map[string][]string
	parsed    map[string]bool
}

func newSchemas(t *testing.T) *schemas {
	return &schemas{t, object{}, map[string]string{}, map[string][]string{}, map[string]bool{}}
}

func (s *schemas) of(typ reflect.Type) object {
	s.parse(typ.PkgPath())
	switch typ {
	case reflect.TypeFor[time.Time]():
		return object{"type": "string", "format": "date-time"}
	case reflect.TypeFor[policy.Note]():
		// Its constants are only some of its values.
		return object{"type": "string"}
	case reflect.TypeFor[level.Level]():
		var names []string
		for l := level.Unset; l <= level.Max; l++ {
			names = append(names, l.String())
		}
		s.named["Level"] = object{"type": "string", "enum": names, "description": "A reasoning effort. Empty means that none is named."}
		return object{"$ref": "#/components/schemas/Level"}
	}
	switch typ.Kind() {
	case reflect.Pointer:
		return s.of(typ.Elem())
	case reflect.String:
		if values := s.constants[typ.String()]; values != nil {
			return object{"type": "string", "enum": values}
		}
		return object{"type": "string"}
	case reflect.Bool:
		return object{"type": "boolean"}
	case reflect.Int, reflect.Int64:
		return object{"type": "integer"}
	case reflect.Float64:
		return object{"type": "number"}
	case reflect.Slice:
		return object{"type": "array", "items": s.of(typ.Elem())}
	case reflect.Map:
		return object{"type": "object", "additionalProperties": s.of(typ.Elem())}
	case reflect.Interface:
		return object{}
	case reflect.Struct:
		return s.ofStruct(typ)
	default:
		s.t.Fatalf("%s has no schema yet", typ)
		return nil
	}
}

func (s *schemas) ofStruct(typ reflect.Type) object {
	schema := object{"type": "object", "properties": s.properties(typ, object{})}
	if names := required[typ]; names != nil {
		schema["required"] = names
	}
	if typ.Name() == "" {
		return schema
	}
	name := strings.ToUpper(typ.Name()[:1]) + typ.Name()[1:]
	s.named[name] = s.described(schema, typ.String())
	return object{"$ref": "#/components/schemas/" + name}
}

func (s *schemas) properties(typ reflect.Type, into object) object {
	s.parse(typ.PkgPath())
	for field := range typ.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case field.Anonymous && name == "":
			s.properties(field.Type, into)
		case field.IsExported() && name != "-":
			into[name] = s.described(s.of(field.Type), typ.String()+"."+field.Name)
		}
	}
	return into
}

func (s *schemas) described(schema object, name string) object {
	if comment := s.comments[name]; comment != "" {
		schema["description"] = strings.Join(strings.Fields(comment), " ")
	}
	return schema
}

func (s *schemas) parse(importPath string) {
	dir, ours := strings.CutPrefix(importPath, "effort/internal/")
	if !ours || s.parsed[dir] {
		return
	}
	s.parsed[dir] = true
	paths, _ := filepath.Glob(filepath.Join("../..", dir, "*.go"))
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			s.t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			if general, is := declaration.(*ast.GenDecl); is {
				s.note(file.Name.Name+".", general)
			}
		}
	}
}

func (s *schemas) note(prefix string, declaration *ast.GenDecl) {
	for _, spec := range declaration.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			s.comments[prefix+spec.Name.Name] = declaration.Doc.Text()
			if structure, is := spec.Type.(*ast.StructType); is {
				for _, field := range structure.Fields.List {
					for _, name := range field.Names {
						s.comments[prefix+spec.Name.Name+"."+name.Name] = field.Doc.Text()
					}
				}
			}
		case *ast.ValueSpec:
			typ, named := spec.Type.(*ast.Ident)
			if !named || len(spec.Values) != 1 {
				continue
			}
			if literal, is := spec.Values[0].(*ast.BasicLit); is {
				value, _ := strconv.Unquote(literal.Value)
				s.constants[prefix+typ.Name] = append(s.constants[prefix+typ.Name], value)
			}
		}
	}
}
